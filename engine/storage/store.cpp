#include "storage/store.hpp"

#include "base/fail.hpp"
#include "storage/upload_ring.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// A block is the end of one line of the image, some whole lines, and the start of another.
void write_wrapped(Stream& stream, const Buffer& image, std::size_t width,
                   const TexelRow::Block& block) {
    for (std::size_t done = 0; done < block.texels();) {
        const std::size_t texel = block.first_texel() + done;
        const std::size_t left = block.texels() - done;
        const std::size_t across = std::min(left, width - texel % width);
        const Rectangle part{texel % width, texel / width, across,
                             across == width ? left / width : 1};
        stream.write_texels(image, part, &block.words[done * texel_words]);
        done += part.width * part.height;
    }
}

} // namespace

TexelStore::TexelStore(const Device& device, const StoragePlan& plan, const TexelRow& row)
    : plan_(plan) {
    if (const std::string obstacle = plan.obstacle(device.info()); !obstacle.empty()) {
        fail(ErrorKind::device, "storage '{}' does not fit {}: {}", to_string(plan.storage),
             device.info().name, obstacle);
    }
    if (plan.storage != Storage::image) {
        buffer_ = device.make_buffer(row.bytes(), Device::Access::read_only);
    }
    if (!upload(device, row)) {
        plan_.as_floats = false;
        upload(device, row);
    }
    if (plan.storage == Storage::image_buffer) {
        image_ = device.make_texture({plan_.texels, 0, plan_.as_floats}, buffer_);
    }
}

bool TexelStore::upload(const Device& device, const TexelRow& row) {
    if (plan_.storage == Storage::image) {
        image_ = {}; // The card may have no room for two.
        image_ = device.make_texture(
            {plan_.width, divide_up(plan_.texels, plan_.width), plan_.as_floats}, {});
    }
    const bool is_float_image = plan_.storage != Storage::buffer && plan_.as_floats;
    UploadRing ring(device, row);
    const auto copy = [&](const TexelRow::Block& block) {
        if (is_float_image && !block.survives_as_floats()) {
            return false;
        }
        if (plan_.storage == Storage::image) {
            write_wrapped(ring.stream(), image_, plan_.width, block);
        } else {
            ring.stream().write(buffer_, block.first_texel() * texel_bytes,
                                std::as_bytes(block.words));
        }
        return true;
    };
    const bool is_whole = row.for_each_piece([&] { return ring.take_next(); }, copy);
    ring.stream().finish();
    return is_whole;
}

} // namespace texeldb::detail
