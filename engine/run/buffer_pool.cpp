#include "run/buffer_pool.hpp"

namespace texeldb::detail {

BufferPool::Loan BufferPool::borrow(std::size_t bytes) {
    std::unique_lock lock(mutex_);
    auto fitting = idle_.lower_bound(bytes);
    if (fitting == idle_.end() || fitting->first / 2 > bytes) {
        // A new one replaces the next smaller, so that growing calls leave no trail behind.
        if (fitting != idle_.begin() && std::prev(fitting)->first > bytes / 2) {
            idle_.erase(std::prev(fitting));
        }
        fitting = idle_.emplace(bytes, device_.make_buffer(bytes));
    }
    const auto entry = std::make_shared<decltype(idle_)::node_type>(idle_.extract(fitting));
    lock.unlock();
    return {&entry->mapped(), [this, entry](const Buffer*) {
                const std::scoped_lock relock(mutex_);
                idle_.insert(std::move(*entry));
            }};
}

} // namespace texeldb::detail
