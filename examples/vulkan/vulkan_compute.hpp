#pragma once

// The plain Vulkan that a compute shader needs: a device, storage buffers and a pipeline. Nothing
// here knows TexelDB, whose texels are a storage buffer like any other.

#include <vulkan/vulkan_raii.hpp>

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

struct VulkanBuffer {
    vk::raii::DeviceMemory memory;
    vk::raii::Buffer buffer;
    std::size_t bytes;
};

/// A discrete card if there is one, or else the first device, with one queue.
class VulkanDevice {
public:
    [[nodiscard]] std::string name() const { return card_.getProperties().deviceName; }
    [[nodiscard]] const vk::raii::Device& device() const { return device_; }

    /// Copies an array, which must not be empty, into the device's own memory.
    template <class Array>
    [[nodiscard]] VulkanBuffer upload(const Array& values) const {
        const auto bytes = std::as_bytes(std::span(values));
        const VulkanBuffer staging = allocate(bytes.size(), in_the_host);
        std::memcpy(staging.memory.mapMemory(0, bytes.size()), bytes.data(), bytes.size());
        VulkanBuffer buffer = allocate(bytes.size(), vk::MemoryPropertyFlagBits::eDeviceLocal);
        copy(staging, buffer);
        return buffer;
    }

    template <class T>
    [[nodiscard]] std::vector<T> download(const VulkanBuffer& buffer) const {
        const VulkanBuffer staging = allocate(buffer.bytes, in_the_host);
        copy(buffer, staging);
        const auto* values = static_cast<const T*>(staging.memory.mapMemory(0, buffer.bytes));
        const std::size_t count = buffer.bytes / sizeof(T);
        return {values, values + count};
    }

    /// Runs the commands that `record` gives, and waits for them.
    void submit(const std::function<void(const vk::raii::CommandBuffer&)>& record) const {
        const vk::raii::CommandBuffers made(device_, {*pool_, vk::CommandBufferLevel::ePrimary, 1});
        const vk::raii::CommandBuffer& commands = made.front();
        commands.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
        record(commands);
        commands.end();
        queue_.submit(vk::SubmitInfo().setCommandBuffers(*commands));
        queue_.waitIdle();
    }

    /// Shows what the commands so far wrote to later commands and to the host.
    static void barrier(const vk::raii::CommandBuffer& commands) {
        using enum vk::AccessFlagBits;
        using Stage = vk::PipelineStageFlagBits;
        commands.pipelineBarrier(Stage::eAllCommands, Stage::eAllCommands | Stage::eHost, {},
                                 vk::MemoryBarrier(eMemoryWrite, eMemoryRead | eMemoryWrite), {},
                                 {});
    }

private:
    static constexpr vk::MemoryPropertyFlags in_the_host =
        vk::MemoryPropertyFlagBits::eHostVisible | vk::MemoryPropertyFlagBits::eHostCoherent;

    [[nodiscard]] vk::raii::PhysicalDevice choose_card() const {
        const vk::raii::PhysicalDevices all(instance_);
        if (all.empty()) {
            throw std::runtime_error("Vulkan lists no device");
        }
        const auto discrete = std::ranges::find_if(all, [](const vk::raii::PhysicalDevice& card) {
            return card.getProperties().deviceType == vk::PhysicalDeviceType::eDiscreteGpu;
        });
        return discrete != all.end() ? *discrete : all.front();
    }

    [[nodiscard]] std::uint32_t choose_queue_family() const {
        const auto families = card_.getQueueFamilyProperties();
        for (std::uint32_t i = 0; i < families.size(); ++i) {
            if (families[i].queueFlags & vk::QueueFlagBits::eCompute) {
                return i;
            }
        }
        throw std::runtime_error(name() + " runs no compute shaders");
    }

    [[nodiscard]] vk::raii::Device open_device() const {
        const float priority = 1;
        const vk::DeviceQueueCreateInfo queue({}, family_, 1, &priority);
        const vk::PhysicalDeviceFeatures offered = card_.getFeatures();
        vk::PhysicalDeviceFeatures wanted;
        wanted.setShaderInt64(offered.shaderInt64).setShaderFloat64(offered.shaderFloat64);
        return {card_, vk::DeviceCreateInfo({}, queue, {}, {}, &wanted)};
    }

    [[nodiscard]] VulkanBuffer allocate(std::size_t bytes, vk::MemoryPropertyFlags place) const {
        using enum vk::BufferUsageFlagBits;
        vk::raii::Buffer buffer(device_, {{}, bytes, eStorageBuffer | eTransferSrc | eTransferDst});
        const vk::MemoryRequirements needs = buffer.getMemoryRequirements();
        const vk::PhysicalDeviceMemoryProperties offered = card_.getMemoryProperties();
        for (std::uint32_t type = 0; type < offered.memoryTypeCount; ++type) {
            if ((needs.memoryTypeBits >> type & 1) != 0 &&
                (offered.memoryTypes[type].propertyFlags & place) == place) {
                vk::raii::DeviceMemory memory(device_, {needs.size, type});
                buffer.bindMemory(*memory, 0);
                return {std::move(memory), std::move(buffer), bytes};
            }
        }
        throw std::runtime_error(name() + " has no memory that is " + vk::to_string(place));
    }

    void copy(const VulkanBuffer& from, const VulkanBuffer& to) const {
        submit([&](const vk::raii::CommandBuffer& commands) {
            commands.copyBuffer(*from.buffer, *to.buffer, vk::BufferCopy(0, 0, from.bytes));
            barrier(commands);
        });
    }

    vk::raii::Context loader_;
    vk::ApplicationInfo application_{nullptr, 0, nullptr, 0, VK_API_VERSION_1_1};
    vk::raii::Instance instance_{loader_, {{}, &application_}};
    vk::raii::PhysicalDevice card_ = choose_card();
    std::uint32_t family_ = choose_queue_family();
    vk::raii::Device device_ = open_device();
    vk::raii::Queue queue_{device_, family_, 0};
    vk::raii::CommandPool pool_{device_, {{}, family_}};
};

/// A compute shader's `main`, with storage buffers at bindings 0, 1 and so on of set 0.
/// The device and the buffers must outlive it.
class VulkanKernel {
public:
    VulkanKernel(const VulkanDevice& gpu, std::span<const std::uint32_t> spirv,
                 const std::vector<const VulkanBuffer*>& buffers)
        : gpu_(gpu) {
        const vk::raii::Device& device = gpu.device();
        constexpr auto storage = vk::DescriptorType::eStorageBuffer;
        constexpr auto compute = vk::ShaderStageFlagBits::eCompute;
        const auto count = static_cast<std::uint32_t>(buffers.size());

        std::vector<vk::DescriptorSetLayoutBinding> bindings;
        for (std::uint32_t i = 0; i < count; ++i) {
            bindings.emplace_back(i, storage, 1, compute);
        }
        set_layout_ = device.createDescriptorSetLayout({{}, bindings});
        layout_ = device.createPipelineLayout({{}, *set_layout_});
        const vk::raii::ShaderModule shader(device, {{}, spirv.size_bytes(), spirv.data()});
        pipeline_ =
            device.createComputePipeline(nullptr, {{}, {{}, compute, *shader, "main"}, *layout_});

        const vk::DescriptorPoolSize size(storage, count);
        pool_ = device.createDescriptorPool(
            {vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet, 1, size});
        set_ = std::move(device.allocateDescriptorSets({*pool_, *set_layout_}).front());
        for (std::uint32_t i = 0; i < count; ++i) {
            const vk::DescriptorBufferInfo whole(*buffers[i]->buffer, 0, VK_WHOLE_SIZE);
            device.updateDescriptorSets(vk::WriteDescriptorSet(*set_, i, 0, storage, {}, whole),
                                        {});
        }
    }

    /// Runs that many work-groups, that many times in turn, and waits for them.
    void run(std::uint32_t groups, std::size_t times = 1) const {
        gpu_.submit([&](const vk::raii::CommandBuffer& commands) {
            commands.bindPipeline(vk::PipelineBindPoint::eCompute, *pipeline_);
            commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *layout_, 0, *set_, {});
            for (std::size_t time = 0; time < times; ++time) {
                commands.dispatch(groups, 1, 1);
                VulkanDevice::barrier(commands);
            }
        });
    }

private:
    const VulkanDevice& gpu_;
    vk::raii::DescriptorSetLayout set_layout_ = nullptr;
    vk::raii::PipelineLayout layout_ = nullptr;
    vk::raii::Pipeline pipeline_ = nullptr;
    vk::raii::DescriptorPool pool_ = nullptr;
    vk::raii::DescriptorSet set_ = nullptr;
};
