#pragma once

#include "device/cuda/driver.hpp"

#include <mutex>
#include <utility>
#include <vector>

namespace texeldb::detail::cuda {

/// Driver objects that take longer to make than to use. Any number of threads may use it.
template <class Raw>
class Spares {
public:
    /// `make` is called if there is none.
    template <class Make>
    Raw take(const Make& make) {
        std::unique_lock lock(mutex_);
        if (idle_.empty()) {
            lock.unlock();
            return make();
        }
        const Raw raw = idle_.back();
        idle_.pop_back();
        return raw;
    }
    void give_back(Raw raw) {
        const std::scoped_lock lock(mutex_);
        idle_.push_back(raw);
    }
    void destroy_all(Entry<Raw> destroy) {
        for (const Raw raw : std::exchange(idle_, {})) {
            destroy(raw);
        }
    }

private:
    std::mutex mutex_;
    std::vector<Raw> idle_;
};

/// A card's primary context. It is the one that the runtime API and the array libraries use, so
/// their pointers are ours too. Whatever was made in it holds it.
class Context {
public:
    explicit Context(int its_ordinal);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    /// While it lives, the thread's calls go to the context. They are also let through while the
    /// application is capturing a graph, unless they use its stream or wait for the whole card.
    class Entered {
    public:
        explicit Entered(const Context& context);
        ~Entered();
        Entered(const Entered&) = delete;
        Entered& operator=(const Entered&) = delete;

    private:
        bool pushed_;
        int capture_mode_ = 2; ///< Relaxed, and then the one to go back to.
    };

    const int ordinal;
    Spares<RawStream> streams;
    Spares<RawEvent> events;
    Spares<Address> small_blocks; ///< Of `small_block_bytes`.

private:
    int device_ = 0;
    RawContext raw_ = nullptr;
};

inline constexpr std::size_t small_block_bytes = 4096;

} // namespace texeldb::detail::cuda
