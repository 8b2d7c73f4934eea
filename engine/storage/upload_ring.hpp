#pragma once

#include "device/device.hpp"
#include "layout/texel_row.hpp"

#include <vector>

namespace texeldb::detail {

/// Host memory in which the pieces of a row are made on their way to the device. A large row for a
/// discrete card gets two pinned slots, so that one is filled while the card reads the other.
class UploadRing {
public:
    UploadRing(const Device& device, const TexelRow& row);

    /// Waits until a slot is free. What `stream` has been given so far is taken to read the last.
    std::byte* take_next();
    Stream& stream() { return *stream_; }

private:
    std::size_t slot_bytes_;
    std::shared_ptr<std::byte> memory_;
    std::vector<Event> copies_; ///< The last from each slot.
    std::size_t taken_ = 0;
    std::unique_ptr<Stream> stream_; ///< Ends before the memory does.
};

} // namespace texeldb::detail
