#include "run/buffer_pool.hpp"

namespace texeldb::detail {

BufferPool::Loan BufferPool::borrow(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto fitting = idle_.lower_bound(bytes);
    if (fitting != idle_.end() && fitting->first / 2 <= bytes) {
        Loan loan{std::move(fitting->second), fitting->first};
        idle_.erase(fitting);
        return loan;
    }
    // A new one replaces the next smaller, so that growing calls leave no trail behind.
    if (fitting != idle_.begin() && std::prev(fitting)->first > bytes / 2) {
        idle_.erase(std::prev(fitting));
    }
    return {device_.make_buffer(bytes), bytes};
}

void BufferPool::give_back(Loan loan) {
    const std::scoped_lock lock(mutex_);
    idle_.emplace(loan.bytes, std::move(loan.buffer));
}

} // namespace texeldb::detail
