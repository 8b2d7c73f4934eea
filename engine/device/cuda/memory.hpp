#pragma once

#include "device/cuda/context.hpp"
#include "device/device.hpp"

namespace texeldb::detail::cuda {

/// What a `Buffer` of this back end holds.
struct CardMemory : DeviceMemory {
    enum class Kind : std::uint8_t {
        callers,
        buffer,    ///< Freeing it waits for the card, so work needs no hold on it.
        constants, ///< It is used again at once, so work must hold it.
        texture,
    };

    Kind kind = Kind::callers;
    std::uint64_t argument = 0; ///< What a kernel takes: the address, or the texture object.
    std::size_t size = 0;
    RawArray array = nullptr; ///< Of a texture that is not over a buffer.
    std::shared_ptr<const void> owner;

    [[nodiscard]] std::size_t bytes() const override { return size; }
    [[nodiscard]] Extent extent() const override { return {nullptr, argument, argument + size}; }
    [[nodiscard]] bool is_writable() const override { return kind != Kind::texture; }
};

/// Null for an empty buffer, and for one of another back end.
inline const CardMemory* memory_of(const Buffer& buffer) {
    return dynamic_cast<const CardMemory*>(buffer.object().get());
}

using SharedContext = std::shared_ptr<Context>;

Buffer allocate_buffer(const SharedContext& context, std::size_t bytes);
/// Without waiting for the card, if they are few.
Buffer allocate_constants(const SharedContext& context, std::size_t bytes);
Buffer allocate_texture(const SharedContext& context, const TextureShape& shape,
                        const Buffer& over);
std::shared_ptr<std::byte> allocate_pinned_block(const SharedContext& context, std::size_t bytes);

/// `none` for an address that the driver does not know.
MemoryType type_of_memory(const Context& context, Address address);
bool lies_on(const Context& context, const Buffer& buffer);

} // namespace texeldb::detail::cuda
