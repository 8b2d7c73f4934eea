#include "run/buffer_pool.hpp"

namespace texeldb::detail {

std::pair<std::size_t, Buffer> BufferPool::take(const Device& device, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto fitting = idle_.lower_bound(bytes);
    if (fitting != idle_.end() && fitting->first / 2 <= bytes) {
        std::pair<std::size_t, Buffer> found = *fitting;
        idle_.erase(fitting);
        return found;
    }
    // A new one replaces the next smaller, so that growing calls leave no trail behind.
    if (fitting != idle_.begin() && std::prev(fitting)->first > bytes / 2) {
        idle_.erase(std::prev(fitting));
    }
    return {bytes, device.make_buffer(bytes)};
}

Buffer BufferPool::borrow(const Device& device, Stream& stream, std::size_t bytes) {
    const std::pair<std::size_t, Buffer> taken = take(device, bytes);
    Buffer loan({taken.second.object().get(),
                 [taken, lender = weak_from_this()](const DeviceMemory*) {
                     if (const std::shared_ptr<BufferPool> pool = lender.lock()) {
                         const std::scoped_lock lock(pool->mutex_);
                         pool->idle_.insert(taken);
                     }
                 }},
                taken.second.get());
    stream.keep(loan);
    return loan;
}

} // namespace texeldb::detail
