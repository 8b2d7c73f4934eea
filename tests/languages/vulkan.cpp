#include "languages/runners.hpp"
#include "vulkan_compute.hpp"

namespace texeldb::test {

Words run_on_vulkan(const std::string& spirv, const std::vector<std::string>& buffers) {
    // NVIDIA's driver can be loaded only a few times in a process, and must outlast it.
    static const VulkanDevice& gpu = *new VulkanDevice;
    testing::Test::RecordProperty("vulkan_device", gpu.name());
    std::vector<VulkanBuffer> uploaded;
    std::vector<const VulkanBuffer*> bound;
    uploaded.reserve(buffers.size());
    for (const std::string& bytes : buffers) {
        bound.push_back(&uploaded.emplace_back(gpu.upload(bytes)));
    }
    std::vector<std::uint32_t> words(spirv.size() / 4);
    std::memcpy(words.data(), spirv.data(), spirv.size());
    VulkanKernel(gpu, words, bound).run(static_cast<std::uint32_t>(buffers.back().size() / 8 / 32));
    return gpu.download<std::uint64_t>(uploaded.back());
}

} // namespace texeldb::test
