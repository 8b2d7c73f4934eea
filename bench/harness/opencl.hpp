#pragma once

#include <texeldb/device.hpp>

#include <CL/opencl.hpp>

#include <span>
#include <string>

namespace texeldb::bench {

/// Throws if an OpenCL call failed.
void require(cl_int status, const char* call);

/// Constructs a CLHPP object from arguments that its status follows, and throws if that fails.
template <class Object, class... Arguments>
Object created(const char* call, const Arguments&... arguments) {
    cl_int status = CL_SUCCESS;
    Object object(arguments..., &status);
    require(status, call);
    return object;
}

cl::Context make_context(const cl::Device& device);
cl::CommandQueue make_queue(const cl::Context& context, cl_command_queue_properties properties = 0);

class Kernel {
public:
    Kernel(const cl::Program& program, const char* name)
        : kernel_(created<cl::Kernel>("clCreateKernel", program, name)) {}

    [[nodiscard]] cl_kernel get() const { return kernel_.get(); }

    /// The buffer must outlive the kernel's launches.
    void set(unsigned index, const Buffer& buffer) const;
    void set(unsigned index, std::uint32_t value) const { set_bytes(index, &value, sizeof value); }
    void set(unsigned index, float value) const { set_bytes(index, &value, sizeof value); }

private:
    void set_bytes(unsigned index, const void* value, std::size_t size) const;

    cl::Kernel kernel_;
};

/// The application's own context and in-order queue, which every contender shares.
class Session {
public:
    explicit Session(DeviceInfo device);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    static constexpr std::size_t staging_bytes = std::size_t{32} << 20;

    [[nodiscard]] const DeviceInfo& device() const { return device_; }
    [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
    [[nodiscard]] cl::CommandQueue another_queue(cl_command_queue_properties properties = 0) const {
        return make_queue(context_, properties);
    }

    [[nodiscard]] Buffer allocate(std::size_t bytes) const;
    [[nodiscard]] Buffer upload(std::span<const std::byte> bytes) const;
    /// An RGBA image of `width` texels to a line, the last line padded.
    [[nodiscard]] Buffer upload_image(std::span<const std::byte> texels, cl_channel_type channel,
                                      std::size_t width) const;
    /// A 1-D RGBA image over a buffer, which must outlive it.
    [[nodiscard]] Buffer image_over(const Buffer& buffer, std::size_t texels,
                                    cl_channel_type channel) const;
    void fill(const Buffer& buffer, std::uint8_t byte) const;
    void read(const Buffer& buffer, std::size_t offset, std::span<std::byte> into) const;
    /// Pinned memory, which a card copies into several times faster than into any other.
    [[nodiscard]] std::span<std::byte> staging() const { return {staging_, staging_bytes}; }

    [[nodiscard]] cl::Program build(const std::string& source) const;
    /// Enqueues `height` lines of work-items, `width` rounded up to whole groups of `group`.
    void launch(const Kernel& kernel, std::size_t group, std::size_t width,
                std::size_t height = 1) const;
    void finish() const;

private:
    [[nodiscard]] Buffer create_buffer(cl_mem_flags flags, std::size_t bytes) const;
    [[nodiscard]] Buffer create_image(const cl_image_desc& shape, cl_channel_type channel) const;

    DeviceInfo device_;
    cl::Context context_;
    cl::CommandQueue queue_;
    cl::Buffer staging_buffer_;
    std::byte* staging_ = nullptr;
};

inline constexpr std::size_t texel_bytes = 16;

constexpr std::size_t divide_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }

} // namespace texeldb::bench
