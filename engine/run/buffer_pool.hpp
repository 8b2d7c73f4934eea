#pragma once

#include "device/device.hpp"

#include <map>
#include <mutex>

namespace texeldb::detail {

/// Keeps the buffers that a call needs only while it lasts for the next call, since a driver can
/// take longer to make one than a kernel takes to fill it. Any number of threads may use it.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
public:
    /// The buffer comes back when the stream has ended its work, and the caller has let go of it.
    Buffer borrow(const Device& device, Stream& stream, std::size_t bytes);

private:
    std::pair<std::size_t, Buffer> take(const Device& device, std::size_t bytes);

    std::mutex mutex_;
    std::multimap<std::size_t, Buffer> idle_;
};

} // namespace texeldb::detail
