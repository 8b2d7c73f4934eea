#include "storage/store.hpp"

#include "base/fail.hpp"
#include "storage/upload_ring.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

Buffer make_image(const Device& device, const StoragePlan& plan, cl_mem over) {
    const cl_image_format format{
        CL_RGBA, static_cast<cl_channel_type>(plan.as_floats ? CL_FLOAT : CL_UNSIGNED_INT32)};
    cl_image_desc shape{};
    shape.image_type = over != nullptr ? CL_MEM_OBJECT_IMAGE1D_BUFFER : CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = over != nullptr ? plan.texels : plan.width;
    shape.image_height = over != nullptr ? 0 : divide_up(plan.texels, plan.width);
    shape.buffer = over;
    return create("make an image", clCreateImage, device.context(), cl_mem_flags{CL_MEM_READ_ONLY},
                  &format, &shape, nullptr);
}

/// A block is the end of one line of the image, some whole lines, and the start of another.
void write_wrapped(cl_command_queue queue, cl_mem image, std::size_t width,
                   const TexelRow::Block& block, UploadRing& rooms) {
    for (std::size_t done = 0; done < block.texels();) {
        const std::size_t texel = block.first_texel() + done;
        const std::size_t left = block.texels() - done;
        const std::array<std::size_t, 3> origin{texel % width, texel / width, 0};
        const std::size_t across = std::min(left, width - origin[0]);
        const std::array<std::size_t, 3> region{across, across == width ? left / width : 1, 1};
        rooms.hold_for(enqueue("copy to the device", {}, clEnqueueWriteImage, queue, image,
                               CL_FALSE, origin.data(), region.data(), 0, 0,
                               &block.words[done * texel_words]));
        done += region[0] * region[1];
    }
}

} // namespace

TexelStore::TexelStore(const Device& device, const StoragePlan& plan, const TexelRow& row)
    : plan_(plan) {
    if (const std::string obstacle = plan.obstacle(device.info()); !obstacle.empty()) {
        fail(ErrorKind::device, "storage '{}' does not fit {}: {}", to_string(plan.storage),
             device.info().name, obstacle);
    }
    const Queue queue = device.make_queue();
    if (plan.storage != Storage::image) {
        buffer_ = device.make_buffer(row.bytes(), CL_MEM_READ_ONLY);
    }
    if (!upload(device, queue, row)) {
        plan_.as_floats = false;
        upload(device, queue, row);
    }
    if (plan.storage == Storage::image_buffer) {
        image_ = make_image(device, plan_, buffer_.get());
    }
}

bool TexelStore::upload(const Device& device, const Queue& queue, const TexelRow& row) {
    if (plan_.storage == Storage::image) {
        image_ = {}; // The card may have no room for two.
        image_ = make_image(device, plan_, nullptr);
    }
    const bool is_float_image = plan_.storage != Storage::buffer && plan_.as_floats;
    UploadRing rooms(device, queue, row);
    const auto copy = [&](const TexelRow::Block& block) {
        if (is_float_image && !block.survives_as_floats()) {
            return false;
        }
        if (plan_.storage == Storage::image) {
            write_wrapped(queue.get(), image_.get(), plan_.width, block, rooms);
        } else {
            rooms.hold_for(write_buffer(queue.get(), buffer_.get(),
                                        block.first_texel() * texel_bytes, block.words.size_bytes(),
                                        block.words.data()));
        }
        return true;
    };
    const bool is_whole = row.for_each_piece([&] { return rooms.take_next(); }, copy);
    rooms.wait_for_all();
    return is_whole;
}

} // namespace texeldb::detail
