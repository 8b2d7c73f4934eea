#pragma once

#include "device/device.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace texeldb::detail {

/// `memcpy` for large blocks that this core will not read again: into staging, and out of it.
void copy_past_cache(void* to, const void* from, std::size_t bytes);

/// Allocates pinned memory, and knows it again.
class PinnedMemory : public std::enable_shared_from_this<PinnedMemory> {
public:
    explicit PinnedMemory(Device device)
        : device_(std::move(device)), queue_(device_.make_queue()) {}

    /// The block keeps this object alive.
    std::shared_ptr<std::byte> allocate(std::size_t bytes);
    [[nodiscard]] bool contains(const void* first, std::size_t bytes) const;

private:
    void release(std::shared_ptr<std::byte> pinned);

    Device device_;
    Queue queue_;
    /// Mappings that overlap on one queue set a thread of NVIDIA's driver spinning until the card
    /// is idle.
    std::mutex queue_mutex_;
    mutable std::mutex mutex_;
    std::map<std::uintptr_t, std::size_t> blocks_;
};

} // namespace texeldb::detail
