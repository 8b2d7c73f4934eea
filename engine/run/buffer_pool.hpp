#pragma once

#include "device/device.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace texeldb::detail {

/// Keeps the buffers that a call needs only while it lasts for the next call, since a driver can
/// take longer to make one than a kernel takes to fill it. Any number of threads may use it.
class BufferPool {
public:
    /// Goes back to the pool, which must outlive it, once the device is done with it.
    using Loan = std::shared_ptr<const Buffer>;

    explicit BufferPool(const Device& device) : device_(device) {}

    Loan borrow(std::size_t bytes);

private:
    const Device& device_;
    std::mutex mutex_;
    std::multimap<std::size_t, Buffer> idle_;
};

} // namespace texeldb::detail
