#include "storage/plan.hpp"

#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "device/device.hpp"
#include "layout/texel_row.hpp"

#include <algorithm>
#include <bit>

namespace texeldb {
namespace {

using namespace detail;

constexpr EnumWords<Storage, 4> storage_words{"storage",
                                              {"auto", "image", "image-buffer", "buffer"}};

} // namespace

std::string to_string(Storage storage) { return storage_words.word(storage); }
Storage parse_storage(std::string_view text) { return storage_words.parse(text); }

namespace detail {

StoragePlan StoragePlan::make(Storage storage, std::size_t texels, bool as_floats,
                              std::size_t width, const DeviceInfo& device) {
    if (storage == Storage::image && width == 0) {
        // With a power of two, wrapping is a shift and a mask.
        const std::size_t needed =
            divide_up(texels, std::max<std::size_t>(device.max_image_height, 1));
        width = std::bit_ceil(std::max(needed, std::min<std::size_t>(texels, 2048)));
        width = std::clamp<std::size_t>(device.max_image_width, 1, width);
    }
    // Under CUDA no application sees the texture, so it may as well hold every word safely.
    return {storage, texels, as_floats && device.backend == Backend::opencl, !is_oclgrind(device),
            storage == Storage::image ? width : 0};
}

std::string StoragePlan::obstacle(const DeviceInfo& device) const {
    if (storage != Storage::buffer && !device.images) {
        return "it has no images (CL_DEVICE_IMAGE_SUPPORT)";
    }
    if (width > device.max_image_width) {
        return fmt::format("a width of {} is over its limit of {} (CL_DEVICE_IMAGE2D_MAX_WIDTH)",
                           width, device.max_image_width);
    }
    if (storage == Storage::image && divide_up(texels, width) > device.max_image_height) {
        return fmt::format("{} texels at a width of {} need {} lines, over its limit of {} "
                           "(CL_DEVICE_IMAGE2D_MAX_HEIGHT)",
                           texels, width, divide_up(texels, width), device.max_image_height);
    }
    if (storage == Storage::image_buffer && texels > device.max_image_buffer_texels) {
        return fmt::format("{} texels are over its limit of {} (CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)",
                           texels, device.max_image_buffer_texels);
    }
    if (texels * texel_bytes > device.max_allocation_bytes) {
        return fmt::format(
            "the tables take {}, over its limit of {} (CL_DEVICE_MAX_MEM_ALLOC_SIZE)",
            format_bytes(texels * texel_bytes), format_bytes(device.max_allocation_bytes));
    }
    return {};
}

std::string StoragePlan::source(Backend backend) const {
    return kernel_file(fmt::format("storage/{}_{}.cl", backend == Backend::cuda ? "cuda" : "opencl",
                                   replace_all(to_string(storage), "-", "_")),
                       {{"$WIDTH", std::to_string(width)},
                        {"$RESTRICT", may_restrict ? " restrict" : ""},
                        {"$READ", as_floats ? "read_imagef" : "read_imageui"}});
}

std::string StoragePlan::image_format() const {
    if (storage == Storage::buffer) {
        return {};
    }
    return as_floats ? "RGBA float" : "RGBA uint32";
}

std::string StoragePlan::describe() const {
    if (storage == Storage::image) {
        return fmt::format("image ({}, {} x {})", image_format(), width, divide_up(texels, width));
    }
    return storage == Storage::buffer ? "buffer" : fmt::format("image-buffer ({})", image_format());
}

} // namespace detail
} // namespace texeldb
