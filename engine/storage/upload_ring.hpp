#pragma once

#include "device/device.hpp"
#include "layout/texel_row.hpp"

#include <vector>

namespace texeldb::detail {

/// Where the pieces of a row are made, and the copies that take them to the device. A large row for
/// a discrete card gets two pinned rooms, so that one is filled while the card reads the other.
class UploadRing {
public:
    UploadRing(const Device& device, const Queue& queue, const TexelRow& row);
    ~UploadRing();
    UploadRing(const UploadRing&) = delete;
    UploadRing& operator=(const UploadRing&) = delete;

    /// Waits until a room is free.
    std::byte* take_next();
    /// The room last taken is not free until this copy ends.
    void hold_for(Event copy);
    void wait_for_all();

private:
    Queue queue_;
    std::size_t room_bytes_;
    std::shared_ptr<std::byte> memory_;
    std::vector<std::vector<Event>> copies_; ///< For each room.
    std::size_t taken_ = 0;
};

} // namespace texeldb::detail
