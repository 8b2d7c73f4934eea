#include "device/opencl/pinned.hpp"

namespace texeldb::detail::opencl {

std::shared_ptr<std::byte> PinnedBlocks::map(const Buffer& buffer, std::size_t bytes) {
    cl_int status = CL_SUCCESS;
    std::unique_lock turn(queue_mutex_);
    void* const mapped =
        clEnqueueMapBuffer(queue_(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                           nullptr, nullptr, &status);
    turn.unlock();
    check(status, "pin host memory");
    std::shared_ptr<std::byte> block(
        static_cast<std::byte*>(mapped),
        [self = shared_from_this(), buffer](std::byte* memory) { self->unmap(buffer, memory); });
    const std::scoped_lock lock(mutex_);
    blocks_[reinterpret_cast<std::uintptr_t>(mapped)] = bytes;
    return block;
}

void PinnedBlocks::unmap(const Buffer& buffer, std::byte* block) {
    {
        const std::scoped_lock lock(mutex_);
        blocks_.erase(reinterpret_cast<std::uintptr_t>(block));
    }
    const std::scoped_lock turn(queue_mutex_);
    clEnqueueUnmapMemObject(queue_(), buffer.get(), block, 0, nullptr, nullptr);
    clFinish(queue_());
}

bool PinnedBlocks::contains(const void* first, std::size_t bytes) const {
    const auto address = reinterpret_cast<std::uintptr_t>(first);
    const std::scoped_lock lock(mutex_);
    const auto after = blocks_.upper_bound(address);
    return after != blocks_.begin() &&
           address + bytes <= std::prev(after)->first + std::prev(after)->second;
}

} // namespace texeldb::detail::opencl
