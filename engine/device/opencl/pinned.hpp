#pragma once

#include "device/opencl/calls.hpp"

#include <map>
#include <mutex>

namespace texeldb::detail::opencl {

/// OpenCL has no call for pinned memory, but drivers pin a mapped buffer of a certain kind. This
/// maps such buffers, and knows their memory again.
class PinnedBlocks : public std::enable_shared_from_this<PinnedBlocks> {
public:
    explicit PinnedBlocks(cl::CommandQueue queue) : queue_(std::move(queue)) {}

    /// The block keeps this object alive.
    std::shared_ptr<std::byte> map(const Buffer& buffer, std::size_t bytes);
    [[nodiscard]] bool contains(const void* first, std::size_t bytes) const;

private:
    void unmap(const Buffer& buffer, std::byte* block);

    cl::CommandQueue queue_;
    /// Mappings that overlap on one queue set a thread of NVIDIA's driver spinning until the card
    /// is idle.
    std::mutex queue_mutex_;
    mutable std::mutex mutex_;
    std::map<std::uintptr_t, std::size_t> blocks_;
};

} // namespace texeldb::detail::opencl
