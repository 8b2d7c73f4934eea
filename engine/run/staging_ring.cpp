#include "run/staging_ring.hpp"

#include "base/memory.hpp"
#include "base/parallel.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {
namespace {

/// Ordinary arrays move as fast as the host can stage them, so they take many slots, and chunks
/// small enough to share out evenly.
constexpr std::size_t usual_chunk_bytes = std::size_t{8} << 20;
constexpr std::size_t most_slots = 12;

/// Pinned arrays move as fast as the link, which idles some 30 microseconds for each chunk. So they
/// take large chunks, and only enough slots to keep both directions and the kernel busy.
constexpr std::size_t pinned_chunk_bytes = std::size_t{32} << 20;
constexpr std::size_t pinned_slots = 3;

std::size_t slot_count_for(const Device& device) {
    if (!device.is_gpu()) {
        return is_oclgrind(device.info()) ? 1 : 2;
    }
    return std::clamp(core_count() * 3 / 4, pinned_slots, most_slots);
}

} // namespace

/// One array of a chunk, on its way in or out.
struct Transfer {
    std::size_t bytes = 0;
    const void* from = nullptr;
    std::byte* to = nullptr;
    Buffer buffer{};
    std::byte* staged = nullptr; ///< Where it passes through pinned memory, if it does.
};

class StagingRing::Slot {
public:
    explicit Slot(const Device& device) : device_(device) {}

    void run(const Plan& plan, const Batch& batch, Chunk chunk, const Launch& launch) {
        const std::size_t first = batch.first_input(chunk.begin);
        const std::size_t ids = batch.first_input(chunk.end) - first;
        const ChunkInputs inputs = batch.inputs_of(chunk);
        std::vector<std::uint64_t> offsets;
        for (std::size_t i = chunk.begin; !batch.offsets.empty() && i <= chunk.end; ++i) {
            offsets.push_back(batch.offsets[i] - first);
        }

        transfers_.clear();
        DeviceBatch staged{.count = chunk.size(),
                           .position = batch.position + chunk.begin,
                           .ids_per_answer = ids / chunk.size(),
                           .ids = ids};
        for (const ColumnView& input : inputs.views) {
            staged.inputs.push_back(
                {add({ids * input.type().bytes(), input.data()}),
                 input.nulls() != nullptr ? add({ids, input.nulls()}) : Buffer()});
        }
        for (const std::size_t width : plan.row_bytes()) {
            staged.written.push_back(
                add({chunk.size() * width, nullptr,
                     batch.written[staged.written.size()] + chunk.begin * width}));
        }
        if (!offsets.empty()) {
            staged.offsets = add({offsets.size() * sizeof offsets[0], offsets.data()});
        }
        try {
            exchange(std::move(staged), launch);
        } catch (...) {
            stream_.reset(); // Copies may still be using memory that is about to go.
            throw;
        }
    }

private:
    struct Reused {
        Buffer buffer;
        std::size_t bytes = 0;
    };

    /// Leaves room for a larger chunk, as far as the device allows.
    [[nodiscard]] std::size_t with_room(std::size_t bytes) const {
        const std::size_t most = device_.info().max_allocation_bytes;
        return std::max(bytes, std::min(std::bit_ceil(bytes), most));
    }

    /// Gives the transfer a buffer, which is kept for later chunks unless it is far too large.
    Buffer add(Transfer transfer) {
        reused_.resize(std::max(reused_.size(), transfers_.size() + 1));
        Reused& reused = reused_[transfers_.size()];
        if (!reused.buffer || reused.bytes < transfer.bytes ||
            reused.bytes > transfer.bytes + 2 * pinned_chunk_bytes) {
            reused = {};
            const std::size_t roomy =
                std::max(transfer.bytes, std::min(with_room(transfer.bytes), pinned_chunk_bytes));
            reused = {device_.make_buffer(roomy), roomy};
        }
        transfer.buffer = reused.buffer;
        transfers_.push_back(transfer);
        return transfer.buffer;
    }

    /// Only a discrete card gains by staging, and only for memory that is not pinned already.
    void assign_staging() {
        if (device_.info().kind != DeviceKind::discrete_gpu) {
            return;
        }
        const auto needs_staging = [&](const Transfer& transfer) {
            return !device_.is_pinned(transfer.from != nullptr ? transfer.from : transfer.to,
                                      transfer.bytes);
        };
        const auto padded = [](const Transfer& transfer) { return round_up(transfer.bytes, 256); };
        std::size_t needed = 0;
        for (const Transfer& transfer : transfers_) {
            needed += needs_staging(transfer) ? padded(transfer) : 0;
        }
        if (needed > staging_bytes_) {
            staging_ = device_.allocate_pinned(with_room(needed));
            staging_bytes_ = with_room(needed);
        }
        std::byte* next = staging_.get();
        for (Transfer& transfer : transfers_) {
            if (needs_staging(transfer) && transfer.bytes != 0) {
                transfer.staged = std::exchange(next, next + padded(transfer));
            }
        }
    }

    void exchange(DeviceBatch chunk, const Launch& launch) {
        assign_staging();
        if (!stream_) {
            stream_ = device_.own_stream();
        }
        for (const Transfer& in : transfers_) {
            if (in.from != nullptr) {
                if (in.staged != nullptr) {
                    copy_past_cache(in.staged, in.from, in.bytes);
                }
                stream_->write(
                    in.buffer, 0,
                    {in.staged != nullptr ? in.staged : static_cast<const std::byte*>(in.from),
                     in.bytes});
            }
        }
        launch(std::move(chunk), *stream_);
        for (const Transfer& out : transfers_) {
            if (out.to != nullptr) {
                stream_->read(out.buffer, 0,
                              {out.staged != nullptr ? out.staged : out.to, out.bytes});
            }
        }
        stream_->finish();
        for (const Transfer& out : transfers_) {
            if (out.to != nullptr && out.staged != nullptr) {
                copy_past_cache(out.to, out.staged, out.bytes);
            }
        }
    }

    const Device& device_;
    std::unique_ptr<Stream> stream_;
    std::vector<Reused> reused_;
    std::vector<Transfer> transfers_;
    std::shared_ptr<std::byte> staging_;
    std::size_t staging_bytes_ = 0;
};

StagingRing::StagingRing(const Device& device, std::size_t chunk_queries)
    : device_(device), chunk_queries_(chunk_queries), slot_count_(slot_count_for(device)) {}

StagingRing::~StagingRing() = default;

std::size_t StagingRing::chunk_size(const Plan& plan, std::size_t chunk_bytes) const {
    const std::vector<std::size_t> widths = plan.row_bytes();
    std::size_t bytes =
        std::reduce(widths.begin(), widths.end(), plan.bags ? sizeof(std::uint64_t) : 0);
    for (const InputType& input : plan.inputs) {
        bytes += input.type.bytes() + (input.nullable ? 1 : 0);
    }
    const std::size_t room =
        std::min<std::size_t>(chunk_bytes, device_.info().max_allocation_bytes) * 15 / 16;
    const std::size_t fitting = std::max<std::size_t>(room / bytes, 1);
    return chunk_queries_ != 0 ? std::min(chunk_queries_, fitting) : fitting;
}

std::shared_ptr<StagingRing::Slot> StagingRing::borrow_slot() const {
    std::unique_lock lock(mutex_);
    slot_returned_.wait(lock, [&] { return borrowed_ < slot_count_; });
    if (idle_.empty()) {
        idle_.reserve(slot_count_);
        idle_.push_back(std::make_unique<Slot>(device_));
    }
    std::unique_ptr<Slot> slot = std::move(idle_.back());
    idle_.pop_back();
    ++borrowed_;
    lock.unlock();
    return {slot.release(), [this](Slot* returned) {
                const std::scoped_lock relock(mutex_);
                idle_.emplace_back(returned);
                --borrowed_;
                slot_returned_.notify_one();
            }};
}

/// Only chooses slots and chunks, so each array's first byte will do.
bool StagingRing::is_pinned(const Batch& batch) const {
    const auto pinned = [&](const void* array) { return device_.is_pinned(array, 1); };
    return std::ranges::all_of(batch.arrays, pinned, &ColumnView::data) &&
           std::ranges::all_of(batch.written, pinned);
}

void StagingRing::run(const Plan& plan, const Batch& batch, const Launch& launch) const {
    std::size_t slots = slot_count_;
    std::size_t chunk_bytes = usual_chunk_bytes;
    if (device_.info().kind == DeviceKind::discrete_gpu && is_pinned(batch)) {
        const std::size_t affordable = device_.info().memory_bytes / 256;
        slots = pinned_slots;
        chunk_bytes = std::clamp(affordable, usual_chunk_bytes, pinned_chunk_bytes);
    }
    ChunkDealer(batch, chunk_size(plan, chunk_bytes)).run(slots, [&](Chunk chunk) {
        borrow_slot()->run(plan, batch, chunk, launch);
    });
}

} // namespace texeldb::detail
