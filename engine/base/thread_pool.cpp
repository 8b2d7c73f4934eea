#include "base/thread_pool.hpp"

#include "base/os.hpp"
#include "base/shared_library.hpp"
#include "base/stopwatch.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace texeldb::detail {
namespace {

/// Waking a thread takes about as long as this, so whoever expects news soon watches for it first.
void watch_for(const std::function<bool()>& news) {
    constexpr double most_seconds = 100e-6;
    for (const Stopwatch watch; !news() && watch.seconds() < most_seconds;) {
        std::this_thread::yield();
    }
}

class ThreadPool {
public:
    /// A pool is never destroyed, since its helpers may outlive `main`. A forked child has none of
    /// them, and perhaps a locked mutex, so it makes a pool of its own.
    static ThreadPool& of_process() {
        static std::atomic<ThreadPool*> latest = nullptr;
        ThreadPool* known = latest;
        if (known != nullptr && known->process_ == os::process_id()) {
            return *known;
        }
        os::keep_this_library_loaded();
        auto made = std::make_unique<ThreadPool>();
        return latest.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
    }

    void share(std::size_t helpers, const std::function<void()>& work) {
        Call call{work, helpers};
        start_helpers(open(call));
        work();
        close(call);
    }

private:
    struct Call {
        const std::function<void()>& work;
        std::size_t wanted;
        std::atomic<std::size_t> working = 0;
    };

    /// Gives the number of helpers that are lacking, which count as idle from now on.
    std::size_t open(Call& call) {
        const std::scoped_lock lock(mutex_);
        open_.push_back(&call);
        wanted_ += call.wanted;
        for (std::size_t i = 0; i < call.wanted; ++i) {
            called_.notify_one();
        }
        const std::size_t lacking = wanted_ > idle_ ? std::min(wanted_ - idle_, call.wanted) : 0;
        idle_ += lacking;
        return lacking;
    }

    void start_helpers(std::size_t count) {
        try {
            for (; count > 0; --count) {
                std::thread(&ThreadPool::serve, this).detach();
            }
        } catch (const std::exception&) { // Fewer threads will do.
            const std::scoped_lock lock(mutex_);
            idle_ -= count;
        }
    }

    void close(Call& call) {
        std::unique_lock lock(mutex_);
        std::erase(open_, &call);
        wanted_ -= call.wanted;
        lock.unlock();
        const auto has_ended = [&] { return call.working == 0; };
        watch_for(has_ended);
        lock.lock();
        finished_.wait(lock, has_ended);
    }

    void serve() {
        constexpr std::chrono::milliseconds patience(250);
        const auto is_wanted = [&] { return wanted_ > 0; };
        std::unique_lock lock(mutex_);
        while (called_.wait_for(lock, patience, is_wanted)) {
            Call& call = *open_.back();
            if (--call.wanted == 0) {
                open_.pop_back();
            }
            --wanted_;
            --idle_;
            ++call.working;
            lock.unlock();
            call.work();
            lock.lock();
            ++idle_;
            if (--call.working == 0) {
                finished_.notify_all();
            }
            lock.unlock();
            watch_for(is_wanted);
            lock.lock();
        }
        --idle_;
    }

    const std::int64_t process_ = os::process_id();
    std::mutex mutex_;
    std::condition_variable called_;
    std::condition_variable finished_;
    std::vector<Call*> open_;             ///< Those that still want helpers.
    std::atomic<std::size_t> wanted_ = 0; ///< By all of them.
    std::size_t idle_ = 0;
};

} // namespace

void share_with_helpers(std::size_t helpers, const std::function<void()>& work) {
    helpers == 0 ? work() : ThreadPool::of_process().share(helpers, work);
}

} // namespace texeldb::detail
