#include "device/cuda/memory.hpp"

#include "base/text.hpp"

namespace texeldb {
namespace detail::cuda {
namespace {

constexpr std::size_t bytes_per_texel = 16;

Buffer buffer_of(CardMemory::Kind kind, std::uint64_t argument, std::size_t bytes,
                 std::shared_ptr<const void> owner, RawArray array = nullptr) {
    const auto memory = std::make_shared<CardMemory>();
    memory->kind = kind;
    memory->argument = argument;
    memory->size = bytes;
    memory->array = array;
    memory->owner = std::move(owner);
    return {memory, nullptr};
}

/// When the last copy goes, `release` runs in the context.
template <class Release>
std::shared_ptr<const void> on_release(const SharedContext& context, const Release& release) {
    return {nullptr, [context, release](const void*) {
                const Context::Entered entered(*context);
                release();
            }};
}

Address allocate_on(const Context& context, std::size_t bytes) {
    const Context::Entered entered(context);
    Address address = 0;
    check(driver().allocate(&address, std::max<std::size_t>(bytes, 1)),
          "allocate " + format_bytes(static_cast<double>(bytes)));
    return address;
}

} // namespace

Buffer allocate_buffer(const SharedContext& context, std::size_t bytes) {
    const Address address = allocate_on(*context, bytes);
    return buffer_of(CardMemory::Kind::buffer, address, bytes,
                     on_release(context, [address] { driver().free(address); }));
}

Buffer allocate_constants(const SharedContext& context, std::size_t bytes) {
    if (bytes > small_block_bytes) {
        return allocate_buffer(context, bytes);
    }
    Spares<Address>& blocks = context->small_blocks;
    const Address address = blocks.take([&] { return allocate_on(*context, small_block_bytes); });
    return buffer_of(CardMemory::Kind::constants, address, bytes,
                     on_release(context, [&blocks, address] { blocks.give_back(address); }));
}

Buffer allocate_texture(const SharedContext& context, const TextureShape& shape,
                        const Buffer& over) {
    const Context::Entered entered(*context);
    const std::size_t bytes =
        shape.width * std::max<std::size_t>(shape.height, 1) * bytes_per_texel;
    const ArrayDescription texels{shape.width, shape.height};
    RawArray array = nullptr;
    std::shared_ptr<const void> beneath = over.object();
    ResourceDescription resource;
    if (over) {
        resource = {ResourceType::linear, memory_of(over)->argument,
                    static_cast<int>(texels.format), texels.channels, bytes};
    } else {
        check(driver().make_array(&array, &texels), "make a texture");
        beneath = on_release(context, [array] { driver().destroy_array(array); });
        resource = {ResourceType::array, reinterpret_cast<std::uintptr_t>(array)};
    }
    const TextureDescription plain;
    std::uint64_t texture = 0;
    check(driver().make_texture(&texture, &resource, &plain, nullptr), "make a texture");
    const auto release = [texture, beneath] {
        driver().finish_context(); // Unlike freeing memory, destroying a texture does not wait.
        driver().destroy_texture(texture);
    };
    return buffer_of(CardMemory::Kind::texture, texture, bytes, on_release(context, release),
                     array);
}

std::shared_ptr<std::byte> allocate_pinned_block(const SharedContext& context, std::size_t bytes) {
    constexpr unsigned for_every_card = 1;
    const Context::Entered entered(*context);
    void* block = nullptr;
    check(driver().allocate_pinned(&block, std::max<std::size_t>(bytes, 1), for_every_card),
          "pin " + format_bytes(static_cast<double>(bytes)) + " of host memory");
    return {on_release(context, [block] { driver().free_pinned(block); }),
            static_cast<std::byte*>(block)};
}

MemoryType type_of_memory(const Context& context, Address address) {
    const Context::Entered entered(context);
    MemoryType type = MemoryType::none;
    const Status status = driver().pointer_attribute(&type, PointerAttribute::memory_type, address);
    return status == success ? type : MemoryType::none;
}

bool lies_on(const Context& context, const Buffer& buffer) {
    const CardMemory* const memory = memory_of(buffer);
    if (memory == nullptr || memory->size == 0) {
        return memory != nullptr;
    }
    int ordinal = -1;
    driver().pointer_attribute(&ordinal, PointerAttribute::ordinal, memory->argument);
    MemoryType at_end = MemoryType::none;
    driver().pointer_attribute(&at_end, PointerAttribute::memory_type,
                               memory->argument + memory->size - 1);
    return ordinal == context.ordinal && at_end == MemoryType::device;
}

} // namespace detail::cuda

Buffer cuda_buffer(const void* address, std::size_t bytes, std::shared_ptr<const void> owner) {
    return detail::cuda::buffer_of(detail::cuda::CardMemory::Kind::callers,
                                   reinterpret_cast<std::uintptr_t>(address), bytes,
                                   std::move(owner));
}

std::optional<int> cuda_ordinal(const void* address) {
    using namespace detail::cuda;
    const Driver* const found = find_driver();
    const Address start = reinterpret_cast<std::uintptr_t>(address);
    int ordinal = 0;
    const bool is_known =
        found != nullptr &&
        found->pointer_attribute(&ordinal, PointerAttribute::ordinal, start) == success;
    return is_known ? std::optional(ordinal) : std::nullopt;
}

void* cuda_address(const Buffer& buffer) {
    const detail::cuda::CardMemory* const memory = detail::cuda::memory_of(buffer);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return memory != nullptr ? reinterpret_cast<void*>(memory->argument) : nullptr;
}

} // namespace texeldb
