#include "storage/upload_ring.hpp"

#include "base/os.hpp"

#include <texeldb/error.hpp>

namespace texeldb::detail {
namespace {

/// Nothing where pinning would take longer than it saves, or fails.
std::shared_ptr<std::byte> pin_two_slots(const Device& device, const TexelRow& row) {
    constexpr std::size_t least_pieces = 12;
    const std::size_t piece = row.piece_bytes();
    if (device.info().kind != DeviceKind::discrete_gpu || piece == 0 ||
        row.bytes() < least_pieces * piece) {
        return nullptr;
    }
    try {
        return device.allocate_pinned(2 * piece);
    } catch (const Error&) {
        return nullptr;
    }
}

} // namespace

UploadRing::UploadRing(const Device& device, const TexelRow& row)
    : slot_bytes_(row.piece_bytes()), memory_(pin_two_slots(device, row)), copies_(memory_ ? 2 : 1),
      stream_(device.own_stream()) {
    if (!memory_) {
        memory_ = os::allocate_scratch(slot_bytes_);
    }
}

std::byte* UploadRing::take_next() {
    copies_[taken_] = stream_->record();
    taken_ = (taken_ + 1) % copies_.size();
    if (copies_[taken_]) {
        copies_[taken_]->wait();
    }
    return memory_.get() + taken_ * slot_bytes_;
}

} // namespace texeldb::detail
