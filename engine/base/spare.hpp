#pragma once

#include <mutex>
#include <utility>

namespace texeldb::detail {

/// Something that one call leaves for the next. Any number of threads may use it.
template <class Pointer>
class Spare {
public:
    /// Null if there is none just now.
    Pointer take() { return exchange(nullptr); }
    void leave(Pointer spare) { exchange(std::move(spare)); }

private:
    Pointer exchange(Pointer other) {
        const std::scoped_lock lock(mutex_);
        return std::exchange(held_, std::move(other));
    }

    std::mutex mutex_;
    Pointer held_;
};

} // namespace texeldb::detail
