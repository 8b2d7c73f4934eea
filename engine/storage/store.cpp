#include "storage/store.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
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

Changes::Changes(const TexelRow& row) : row_(row) {
    row_.for_each_piece(
        [&] { return pieces_.emplace_back(os::allocate(row_.piece_bytes())).get(); },
        [&](const TexelRow::Block& block) {
            blocks_.push_back(block);
            return true;
        });
}

TexelStore::TexelStore(const Device& device, const StoragePlan& plan, const TexelRow& row)
    : plan_(plan) {
    if (const std::string obstacle = plan.obstacle(device.info()); !obstacle.empty()) {
        throw DoesNotFit(fmt::format("storage '{}' does not fit {}: {}", to_string(plan.storage),
                                     device.info().name, obstacle));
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
    UploadRing ring(device, row);
    const auto copy = [&](const TexelRow::Block& block) {
        const bool fits = can_hold(block);
        if (fits) {
            write(block, ring.stream());
        }
        return fits;
    };
    const bool is_whole = row.for_each_piece([&] { return ring.take_next(); }, copy);
    ring.stream().finish();
    return is_whole;
}

bool TexelStore::can_hold(const TexelRow::Block& block) const {
    return plan_.storage == Storage::buffer || !plan_.as_floats || block.survives_as_floats();
}

void TexelStore::write(const TexelRow::Block& block, Stream& stream) const {
    if (plan_.storage == Storage::image) {
        write_wrapped(stream, image_, plan_.width, block);
    } else {
        stream.write(buffer_, block.first_texel() * texel_bytes, std::as_bytes(block.words));
    }
}

bool TexelStore::can_take(const Changes& changes) const {
    return std::ranges::all_of(changes.blocks(), std::bind_front(&TexelStore::can_hold, this));
}

void TexelStore::apply(const Changes& changes, Stream& stream) const {
    stream.wait_for_queue();
    for (const TexelRow::Block& block : changes.blocks()) {
        write(block, stream);
    }
    stream.drain();
}

} // namespace texeldb::detail
