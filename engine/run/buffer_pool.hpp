#pragma once

#include "device/device.hpp"

#include <map>
#include <mutex>

namespace texeldb::detail {

/// Keeps the buffers that a call needs only while it lasts for the next call, since a driver can
/// take longer to make one than a kernel takes to fill it. Any number of threads may use it.
class BufferPool {
public:
    struct Loan {
        Buffer buffer;
        std::size_t bytes = 0;

        [[nodiscard]] cl_mem get() const { return buffer.get(); }
    };

    explicit BufferPool(const Device& device) : device_(device) {}

    Loan borrow(std::size_t bytes);
    /// Only once the device is done with it. After an error work may be pending, so the loan is
    /// just dropped, and OpenCL frees the buffer when that work has ended.
    void give_back(Loan loan);

private:
    const Device& device_;
    std::mutex mutex_;
    std::multimap<std::size_t, Buffer> idle_;
};

} // namespace texeldb::detail
