#pragma once

#include "plan/batch.hpp"
#include "run/launcher.hpp"

#include <condition_variable>

namespace texeldb::detail {

/// Takes host batches of any size through the device, in bounded memory. A few threads take chunks
/// in turn, each through a slot with its own stream and buffers, so that copying in, the kernel and
/// copying out all overlap. Any number of threads may use it; they share the slots.
class StagingRing {
public:
    StagingRing(const Device& device, std::size_t chunk_queries);
    ~StagingRing();
    StagingRing(const StagingRing&) = delete;
    StagingRing& operator=(const StagingRing&) = delete;

    /// Does the work for a chunk whose arrays are on their way to the device.
    using Launch = std::function<void(DeviceBatch chunk, Stream& stream)>;

    void run(const Plan& plan, const Batch& batch, const Launch& launch) const;

private:
    class Slot;

    [[nodiscard]] std::size_t chunk_size(const Plan& plan, std::size_t chunk_bytes) const;
    [[nodiscard]] bool is_pinned(const Batch& batch) const;
    std::shared_ptr<Slot> borrow_slot() const;

    const Device& device_;
    std::size_t chunk_queries_;
    std::size_t slot_count_;
    mutable std::mutex mutex_;
    mutable std::condition_variable slot_returned_;
    mutable std::vector<std::unique_ptr<Slot>> idle_;
    mutable std::size_t borrowed_ = 0;
};

} // namespace texeldb::detail
