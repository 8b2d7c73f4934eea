#pragma once

#include "plan/host_batch.hpp"
#include "run/launcher.hpp"
#include "run/pinned.hpp"

#include <condition_variable>

namespace texeldb::detail {

/// Runs host batches of any size on the device, in bounded memory. A few lanes, each a thread with
/// its own queue and buffers, take chunks in turn, so that converting, copying in, the kernel and
/// copying out all overlap. Any number of threads may use it; they share the lanes.
class Streamer {
public:
    Streamer(const Device& device, const Launcher& launcher, std::shared_ptr<PinnedMemory> pinned,
             std::size_t chunk_queries);
    ~Streamer();
    Streamer(const Streamer&) = delete;
    Streamer& operator=(const Streamer&) = delete;

    /// Takes the place of `Launcher::enqueue` for a chunk that is on its way to the device.
    using Launch = std::function<Event(DeviceBatch batch, Chunk chunk, cl_command_queue queue)>;

    void run(const Request& request, const HostBatch& batch, const Launch& launch = {}) const;

private:
    class Lane;

    [[nodiscard]] std::size_t chunk_size(const Plan& plan, std::size_t chunk_bytes) const;
    [[nodiscard]] bool is_pinned(const HostBatch& batch) const;
    std::shared_ptr<Lane> borrow_lane() const;

    const Device& device_;
    const Launcher& launcher_;
    std::shared_ptr<PinnedMemory> pinned_;
    std::size_t chunk_queries_;
    std::size_t lane_count_;
    mutable std::mutex mutex_;
    mutable std::condition_variable lane_returned_;
    mutable std::vector<std::unique_ptr<Lane>> idle_;
    mutable std::size_t borrowed_ = 0;
};

} // namespace texeldb::detail
