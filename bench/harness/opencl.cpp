#include "harness/opencl.hpp"

#include "base/fail.hpp"

#include <array>
#include <vector>

namespace texeldb::bench {

void require(cl_int status, const char* call) {
    if (status != CL_SUCCESS) {
        detail::fail(ErrorKind::device, "{} failed with OpenCL error {}", call, status);
    }
}

void Kernel::set(unsigned index, const Buffer& buffer) const {
    cl_mem raw = buffer.get();
    set_bytes(index, static_cast<const void*>(&raw), sizeof(cl_mem));
}

void Kernel::set_bytes(unsigned index, const void* value, std::size_t size) const {
    require(clSetKernelArg(get(), index, size, value), "clSetKernelArg");
}

cl::Context make_context(const cl::Device& device) {
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM,
        reinterpret_cast<cl_context_properties>(
            cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>())()),
        0};
    return created<cl::Context>("clCreateContext", device, properties.data(), nullptr, nullptr);
}

cl::CommandQueue make_queue(const cl::Context& context, cl_command_queue_properties properties) {
    return created<cl::CommandQueue>("clCreateCommandQueue", context, properties);
}

Session::Session(DeviceInfo device)
    : device_(std::move(device)), context_(make_context(cl::Device(device_.id, true))),
      queue_(make_queue(context_)),
      staging_buffer_(create_buffer(CL_MEM_ALLOC_HOST_PTR, staging_bytes).get(), true) {
    cl_int status = CL_SUCCESS;
    staging_ = static_cast<std::byte*>(
        queue_.enqueueMapBuffer(staging_buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                staging_bytes, nullptr, nullptr, &status));
    require(status, "clEnqueueMapBuffer");
}

Session::~Session() {
    queue_.enqueueUnmapMemObject(staging_buffer_, staging_);
    queue_.finish();
}

Buffer Session::create_buffer(cl_mem_flags flags, std::size_t bytes) const {
    cl_int status = CL_SUCCESS;
    cl_mem raw = clCreateBuffer(context_.get(), flags, bytes, nullptr, &status);
    if (status != CL_SUCCESS) {
        detail::fail(ErrorKind::device,
                     "the device refused a buffer of {} bytes (OpenCL error {}); try a smaller "
                     "--scale",
                     bytes, status);
    }
    return Buffer::adopt(raw);
}

Buffer Session::create_image(const cl_image_desc& shape, cl_channel_type channel) const {
    const cl_image_format format{CL_RGBA, channel};
    cl_int status = CL_SUCCESS;
    cl_mem raw = clCreateImage(context_.get(), CL_MEM_READ_ONLY, &format, &shape, nullptr, &status);
    require(status, "clCreateImage");
    return Buffer::adopt(raw);
}

Buffer Session::allocate(std::size_t bytes) const {
    return create_buffer(CL_MEM_READ_WRITE, bytes);
}

Buffer Session::upload(std::span<const std::byte> bytes) const {
    Buffer buffer = create_buffer(CL_MEM_READ_ONLY, bytes.size());
    require(clEnqueueWriteBuffer(queue(), buffer.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                 nullptr, nullptr),
            "clEnqueueWriteBuffer");
    finish();
    return buffer;
}

Buffer Session::upload_image(std::span<const std::byte> texels, cl_channel_type channel,
                             std::size_t width) const {
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = width;
    shape.image_height = divide_up(texels.size(), width * texel_bytes);
    Buffer image = create_image(shape, channel);

    std::vector<std::byte> padded(texels.begin(), texels.end());
    padded.resize(width * shape.image_height * texel_bytes);
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region{width, shape.image_height, 1};
    require(clEnqueueWriteImage(queue(), image.get(), CL_TRUE, origin.data(), region.data(), 0, 0,
                                padded.data(), 0, nullptr, nullptr),
            "clEnqueueWriteImage");
    finish();
    return image;
}

Buffer Session::image_over(const Buffer& buffer, std::size_t texels,
                           cl_channel_type channel) const {
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
    shape.image_width = texels;
    shape.buffer = buffer.get();
    return create_image(shape, channel);
}

void Session::fill(const Buffer& buffer, std::uint8_t byte) const {
    std::size_t size = 0;
    require(clGetMemObjectInfo(buffer.get(), CL_MEM_SIZE, sizeof size, &size, nullptr),
            "clGetMemObjectInfo");
    require(clEnqueueFillBuffer(queue(), buffer.get(), &byte, 1, 0, size, 0, nullptr, nullptr),
            "clEnqueueFillBuffer");
    finish();
}

void Session::read(const Buffer& buffer, std::size_t offset, std::span<std::byte> into) const {
    require(clEnqueueReadBuffer(queue(), buffer.get(), CL_TRUE, offset, into.size(), into.data(), 0,
                                nullptr, nullptr),
            "clEnqueueReadBuffer");
}

cl::Program Session::build(const std::string& source) const {
    auto program = created<cl::Program>("clCreateProgramWithSource", context_, source, false);
    if (program.build() != CL_SUCCESS) {
        detail::fail(ErrorKind::build, "the hand-written kernel did not compile:\n{}",
                     program.getBuildInfo<CL_PROGRAM_BUILD_LOG>().at(0).second);
    }
    return program;
}

void Session::launch(const Kernel& kernel, std::size_t group, std::size_t width,
                     std::size_t height) const {
    const std::array<std::size_t, 2> global{divide_up(width, group) * group, height};
    const std::array<std::size_t, 2> local{group, 1};
    require(clEnqueueNDRangeKernel(queue(), kernel.get(), 2, nullptr, global.data(), local.data(),
                                   0, nullptr, nullptr),
            "clEnqueueNDRangeKernel");
}

void Session::finish() const { require(clFinish(queue()), "clFinish"); }

} // namespace texeldb::bench
