#include "run/streamer.hpp"

#include "base/parallel.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// Ordinary arrays move as fast as the host can stage them, so they take many lanes, and chunks
/// small enough to share out evenly.
constexpr std::size_t usual_chunk_bytes = std::size_t{8} << 20;
constexpr std::size_t most_lanes = 12;

/// Pinned arrays move as fast as the link, which idles some 30 microseconds for each chunk. So they
/// take large chunks, and only enough lanes to keep both directions and the kernel busy.
constexpr std::size_t pinned_chunk_bytes = std::size_t{32} << 20;
constexpr std::size_t pinned_lanes = 3;

std::size_t lanes_for(const Device& device) {
    if (!device.is_gpu()) {
        return is_oclgrind(device.info()) ? 1 : 2;
    }
    return std::clamp(core_count() * 3 / 4, pinned_lanes, most_lanes);
}

/// One array of a chunk, on its way in or out.
struct Transfer {
    std::size_t bytes = 0;
    const void* from = nullptr;
    void* to = nullptr;
    cl_mem buffer = nullptr;
    std::byte* staged = nullptr; ///< Where it passes through pinned memory, if it does.
};

} // namespace

class Streamer::Lane {
public:
    explicit Lane(const Streamer& streamer)
        : streamer_(streamer), queue_(streamer.device_.make_queue()) {}

    void run(const Request& request, const HostBatch& batch, Chunk chunk, const Launch& launch) {
        const Plan& plan = request.plan;
        const std::size_t first = batch.first_input(chunk.begin);
        const AdaptedInputs inputs =
            request.adapter.adapt(batch.arrays, first, batch.first_input(chunk.end));
        std::vector<std::uint64_t> offsets;
        for (std::size_t i = chunk.begin; !batch.offsets.empty() && i <= chunk.end; ++i) {
            offsets.push_back(batch.offsets[i] - first);
        }
        BagFaults faults = no_faults;

        transfers_.clear();
        DeviceBatch device{.count = chunk.size(),
                           .input_count = batch.first_input(chunk.end) - first};
        add_arrays(plan, inputs, batch, chunk, device);
        if (!offsets.empty()) {
            device.offsets = add({offsets.size() * sizeof offsets[0], offsets.data()});
        }
        if (can_fault(plan)) {
            device.faults = add({sizeof faults, faults.data(), faults.data()});
        }
        try {
            exchange([&] {
                return launch ? launch(device, chunk, queue_.get())
                              : streamer_.launcher_.enqueue(plan, device, queue_.get(), {});
            });
        } catch (...) {
            clFinish(queue_.get()); // Copies may still be using memory that is about to go.
            throw;
        }
        if (const std::uint32_t bag = faults[static_cast<std::size_t>(BagFault::overflow)];
            bag != no_row) {
            refuse_overflow(chunk.begin + bag);
        }
    }

private:
    struct Slot {
        Buffer buffer;
        std::size_t bytes = 0;
    };

    void add_arrays(const Plan& plan, const AdaptedInputs& inputs, const HostBatch& batch,
                    Chunk chunk, DeviceBatch& device) {
        for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
            const ColumnView& input = inputs.views[i];
            device.inputs.push_back(
                {add({input.size() * input.type().bytes(), input.data()}),
                 plan.inputs[i].nullable ? add({input.size(), input.nulls()}) : nullptr});
        }
        for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
            const std::size_t width = plan.outputs[i].type.bytes();
            device.outputs.push_back(
                add({chunk.size() * width, nullptr, batch.outputs[i] + chunk.begin * width}));
        }
        for (std::uint8_t* const mask : batch.masks) {
            device.masks.push_back(add({chunk.size(), nullptr, mask + chunk.begin}));
        }
    }

    /// Leaves room for a larger chunk, as far as the device allows.
    [[nodiscard]] std::size_t with_room(std::size_t bytes) const {
        const std::size_t most = streamer_.device_.info().max_allocation_bytes;
        return std::max(bytes, std::min(std::bit_ceil(bytes), most));
    }

    /// Gives the transfer a buffer, which is kept for later chunks unless it is far too large.
    cl_mem add(Transfer transfer) {
        slots_.resize(std::max(slots_.size(), transfers_.size() + 1));
        Slot& slot = slots_[transfers_.size()];
        if (!slot.buffer || slot.bytes < transfer.bytes ||
            slot.bytes > transfer.bytes + 2 * pinned_chunk_bytes) {
            slot = {};
            const std::size_t roomy =
                std::max(transfer.bytes, std::min(with_room(transfer.bytes), pinned_chunk_bytes));
            slot = {streamer_.device_.make_buffer(roomy), roomy};
        }
        transfer.buffer = slot.buffer.get();
        transfers_.push_back(transfer);
        return transfer.buffer;
    }

    /// Only a discrete card gains by staging, and only for memory that is not pinned already.
    void assign_staging() {
        if (streamer_.device_.info().kind != DeviceKind::discrete_gpu) {
            return;
        }
        const auto needs_staging = [&](const Transfer& transfer) {
            return !streamer_.pinned_->contains(
                transfer.from != nullptr ? transfer.from : transfer.to, transfer.bytes);
        };
        const auto padded = [](const Transfer& transfer) { return round_up(transfer.bytes, 256); };
        std::size_t needed = 0;
        for (const Transfer& transfer : transfers_) {
            needed += needs_staging(transfer) ? padded(transfer) : 0;
        }
        if (needed > staging_bytes_) {
            staging_ = streamer_.pinned_->allocate(with_room(needed));
            staging_bytes_ = with_room(needed);
        }
        std::byte* next = staging_.get();
        for (Transfer& transfer : transfers_) {
            if (needs_staging(transfer) && transfer.bytes != 0) {
                transfer.staged = std::exchange(next, next + padded(transfer));
            }
        }
    }

    void exchange(const std::function<Event()>& compute) {
        assign_staging();
        std::vector<Event> events;
        for (const Transfer& in : transfers_) {
            if (in.from != nullptr) {
                if (in.staged != nullptr) {
                    copy_past_cache(in.staged, in.from, in.bytes);
                }
                const void* const from = in.staged != nullptr ? in.staged : in.from;
                events.push_back(write_buffer(queue_.get(), in.buffer, 0, in.bytes, from));
            }
        }
        events.push_back(compute());
        for (const Transfer& out : transfers_) {
            if (out.to != nullptr) {
                events.push_back(read_buffer(queue_.get(), out.buffer, out.bytes,
                                             out.staged != nullptr ? out.staged : out.to));
            }
        }
        // The last takes the waiting. A driver may run on past a failed command, so all are
        // checked.
        for (const Event& event : events | std::views::reverse) {
            wait_for(event.get());
        }
        for (const Transfer& out : transfers_) {
            if (out.to != nullptr && out.staged != nullptr) {
                copy_past_cache(out.to, out.staged, out.bytes);
            }
        }
    }

    const Streamer& streamer_;
    Queue queue_;
    std::vector<Slot> slots_;
    std::vector<Transfer> transfers_;
    std::shared_ptr<std::byte> staging_;
    std::size_t staging_bytes_ = 0;
};

Streamer::Streamer(const Device& device, const Launcher& launcher,
                   std::shared_ptr<PinnedMemory> pinned, std::size_t chunk_queries)
    : device_(device), launcher_(launcher), pinned_(std::move(pinned)),
      chunk_queries_(chunk_queries), lane_count_(lanes_for(device)) {}

Streamer::~Streamer() = default;

std::size_t Streamer::chunk_size(const Plan& plan, std::size_t chunk_bytes) const {
    std::size_t bytes = plan.masks.size() + (plan.bags ? sizeof(std::uint64_t) : 0);
    for (const InputType& input : plan.inputs) {
        bytes += input.type.bytes() + (input.nullable ? 1 : 0);
    }
    for (const Output& output : plan.outputs) {
        bytes += output.type.bytes();
    }
    const std::size_t room =
        std::min<std::size_t>(chunk_bytes, device_.info().max_allocation_bytes) * 15 / 16;
    const std::size_t fitting = std::max<std::size_t>(room / bytes, 1);
    return chunk_queries_ != 0 ? std::min(chunk_queries_, fitting) : fitting;
}

std::shared_ptr<Streamer::Lane> Streamer::borrow_lane() const {
    std::unique_lock lock(mutex_);
    lane_returned_.wait(lock, [&] { return borrowed_ < lane_count_; });
    if (idle_.empty()) {
        idle_.reserve(lane_count_);
        idle_.push_back(std::make_unique<Lane>(*this));
    }
    std::unique_ptr<Lane> lane = std::move(idle_.back());
    idle_.pop_back();
    ++borrowed_;
    lock.unlock();
    return {lane.release(), [this](Lane* returned) {
                const std::scoped_lock relock(mutex_);
                idle_.emplace_back(returned);
                --borrowed_;
                lane_returned_.notify_one();
            }};
}

/// Only chooses lanes and chunks, so each array's first byte will do.
bool Streamer::is_pinned(const HostBatch& batch) const {
    const auto pinned = [&](const void* array) { return pinned_->contains(array, 1); };
    return std::ranges::all_of(batch.arrays, pinned, &ColumnView::data) &&
           std::ranges::all_of(batch.outputs, pinned) && std::ranges::all_of(batch.masks, pinned);
}

void Streamer::run(const Request& request, const HostBatch& batch, const Launch& launch) const {
    std::size_t lanes = lane_count_;
    std::size_t chunk_bytes = usual_chunk_bytes;
    if (device_.info().kind == DeviceKind::discrete_gpu && is_pinned(batch)) {
        const std::size_t affordable = device_.info().memory_bytes / 256;
        lanes = pinned_lanes;
        chunk_bytes = std::clamp(affordable, usual_chunk_bytes, pinned_chunk_bytes);
    }
    ChunkDealer(batch, chunk_size(request.plan, chunk_bytes)).run(lanes, [&](Chunk chunk) {
        borrow_lane()->run(request, batch, chunk, launch);
    });
}

} // namespace texeldb::detail
