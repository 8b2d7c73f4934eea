#include "storage/upload_ring.hpp"

#include "base/os.hpp"

#include <texeldb/error.hpp>

#include <utility>

namespace texeldb::detail {
namespace {

/// Nothing where pinning would take longer than it saves, or fails.
std::shared_ptr<std::byte> pin_two_rooms(const Device& device, const Queue& queue,
                                         const TexelRow& row) {
    constexpr std::size_t least_pieces = 12;
    const std::size_t piece = row.piece_bytes();
    if (device.info().kind != DeviceKind::discrete_gpu || piece == 0 ||
        row.bytes() < least_pieces * piece) {
        return nullptr;
    }
    try {
        return allocate_pinned(device, queue, 2 * piece);
    } catch (const Error&) {
        return nullptr;
    }
}

} // namespace

UploadRing::UploadRing(const Device& device, const Queue& queue, const TexelRow& row)
    : queue_(queue), room_bytes_(row.piece_bytes()), memory_(pin_two_rooms(device, queue, row)),
      copies_(memory_ ? 2 : 1) {
    if (!memory_) {
        memory_ = os::allocate_scratch(room_bytes_);
    }
}

UploadRing::~UploadRing() {
    clFinish(queue_.get()); // After an error, a copy may still be using memory that is about to go.
}

std::byte* UploadRing::take_next() {
    taken_ = (taken_ + 1) % copies_.size();
    for (const Event& copy : std::exchange(copies_[taken_], {})) {
        wait_for(copy.get());
    }
    return memory_.get() + taken_ * room_bytes_;
}

void UploadRing::hold_for(Event copy) {
    copies_[taken_].push_back(std::move(copy));
    flush(queue_.get());
}

void UploadRing::wait_for_all() {
    for (std::size_t room = 0; room < copies_.size(); ++room) {
        take_next();
    }
}

} // namespace texeldb::detail
