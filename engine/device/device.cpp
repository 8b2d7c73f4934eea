#include "device/device.hpp"

#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "base/os.hpp"
#include "base/text.hpp"
#include "device/discover.hpp"
#include "device/disk_cache.hpp"

#include <algorithm>
#include <array>

namespace texeldb::detail {
namespace {

/// Some drivers print warnings to the application's standard error.
constexpr const char* own_options = "-cl-std=CL1.2 -w";
constexpr std::size_t large_bytes = std::size_t{4} << 20;

std::string build_log(cl_program program, cl_device_id device) {
    try {
        return query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    } catch (const Error&) {
        return "the driver gives no log";
    }
}

/// PoCL uses small pages, with which nearly every lookup misses in the page tables too. This is no
/// good for Mesa 22, which cannot make an image over such a buffer.
Buffer make_host_buffer(cl_context context, std::size_t bytes, cl_mem_flags flags) {
    using Memory = std::shared_ptr<std::byte>;
    auto memory = std::make_unique<Memory>(os::allocate(bytes));
    Buffer buffer = create("allocate " + format_bytes(bytes), clCreateBuffer, context,
                           flags | CL_MEM_USE_HOST_PTR, bytes, memory->get());
    const auto release = [](cl_mem, void* kept) { delete static_cast<Memory*>(kept); };
    check(clSetMemObjectDestructorCallback(buffer.get(), release, memory.get()), "keep a buffer");
    [[maybe_unused]] const Memory* const owned_by_callback = memory.release();
    return buffer;
}

} // namespace

Device::Device(DeviceInfo info) : info_(std::move(info)) {
    const auto platform = query<cl_platform_id>(clGetDeviceInfo, info_.id, CL_DEVICE_PLATFORM);
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    context_ = create("open " + info_.name, clCreateContext, properties.data(), 1U, &info_.id,
                      nullptr, nullptr);
    queue_ = make_queue();
}

Device::Device(cl_command_queue queue)
    : info_(inspect_device(query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE))),
      context_(query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)), queue_(queue) {
    if (!info_.unusable.empty()) {
        fail(ErrorKind::device, "cannot use {}: {}", info_.name, info_.unusable);
    }
}

Queue Device::make_queue() const {
    return create("make a queue", clCreateCommandQueue, context(), info_.id,
                  cl_command_queue_properties{0});
}

Buffer Device::make_buffer(std::size_t bytes, cl_mem_flags flags) const {
    if (bytes > info_.max_allocation_bytes) {
        fail(ErrorKind::device, "{} allocates at most {} at once, not {}; use smaller batches",
             info_.name, format_bytes(info_.max_allocation_bytes), format_bytes(bytes));
    }
    if (is_pocl_cpu(info_) && bytes >= large_bytes && (flags & CL_MEM_ALLOC_HOST_PTR) == 0) {
        return make_host_buffer(context(), bytes, flags);
    }
    return create("allocate " + format_bytes(bytes), clCreateBuffer, context(), flags,
                  std::max<std::size_t>(bytes, 1), nullptr);
}

Program Device::build(const std::string& source, const std::string& options) const {
    const char* text = source.c_str();
    Program program =
        create("read a program", clCreateProgramWithSource, context(), 1U, &text, nullptr);
    const cl_int status =
        clBuildProgram(program.get(), 1, &info_.id, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS) {
        fail(ErrorKind::build, "the kernel did not build for {} ({}):\n{}", info_.name,
             status_name(status), build_log(program.get(), info_.id));
    }
    return program;
}

Program Device::cached_program(const std::string& source, const std::string& options) const {
    const std::string key = options + '\0' + source;
    if (const auto binary = disk_cache::load(info_, "programs", key)) {
        try {
            return from_binary(*binary, options);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): the source is built instead.
        }
    }
    Program program = build(source, options);
    if (const std::string binary = binary_of(program.get()); !binary.empty()) {
        disk_cache::store(info_, "programs", key, binary);
    }
    return program;
}

Kernel Device::build_cached(const std::string& source, const char* kernel) const {
    return create("make a kernel", clCreateKernel,
                  cached_program(kernel_file("prelude/opencl.cl") + source, own_options).get(),
                  kernel);
}

Program Device::from_binary(const std::string& binary, const std::string& options) const {
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    Program program = create("read a binary", clCreateProgramWithBinary, context(), 1U, &info_.id,
                             &size, &bytes, nullptr);
    check(clBuildProgram(program.get(), 1, &info_.id, options.c_str(), nullptr, nullptr),
          "load a binary");
    return program;
}

/// Empty if there is none to be had.
std::string Device::binary_of(cl_program program) const {
    // Drivers disagree on how to list the binaries of a program that was built for only some of
    // its context's devices.
    std::size_t size = 0;
    if (query<cl_uint>(clGetContextInfo, context(), CL_CONTEXT_NUM_DEVICES) != 1 ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) !=
            CL_SUCCESS) {
        return {};
    }
    std::string binary(size, '\0');
    std::array places{binary.data()};
    const cl_int status =
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof places, &places, nullptr);
    return status == CL_SUCCESS ? binary : "";
}

std::size_t Device::most_work_items(cl_kernel kernel) const {
    return query<std::size_t>(clGetKernelWorkGroupInfo, kernel, info_.id,
                              CL_KERNEL_WORK_GROUP_SIZE);
}

bool Device::takes_any_required_size() const {
    if (!is_nvidia(info_)) {
        return false;
    }
    if (const auto kept = disk_cache::load(info_, "limits", "work-groups")) {
        return kept == "any";
    }
    const std::size_t size = info_.max_work_group_size;
    const Kernel kernel = build_cached(
        fmt::format(
            "__kernel __attribute__((reqd_work_group_size({}, 1, 1))) void idle(int x) {{}}", size),
        "idle");
    ArgumentSetter(kernel.get()).add(cl_int{0});
    const Queue queue = make_queue();
    const bool launched = clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &size,
                                                 &size, 0, nullptr, nullptr) == CL_SUCCESS &&
                          clFinish(queue.get()) == CL_SUCCESS;
    disk_cache::store(info_, "limits", "work-groups", launched ? "any" : "as reported");
    return launched;
}

/// OpenCL has no call for pinned memory. Drivers pin a mapped buffer of this kind.
std::shared_ptr<std::byte> allocate_pinned(const Device& device, const Queue& queue,
                                           std::size_t bytes) {
    const Buffer buffer = device.make_buffer(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
    cl_int status = CL_SUCCESS;
    void* const mapped =
        clEnqueueMapBuffer(queue.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                           0, nullptr, nullptr, &status);
    check(status, "pin host memory");
    return {static_cast<std::byte*>(mapped), [queue, buffer](std::byte* memory) {
                clEnqueueUnmapMemObject(queue.get(), buffer.get(), memory, 0, nullptr, nullptr);
                clFinish(queue.get());
            }};
}

Event write_buffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes,
                   const void* from, std::span<const cl_event> waits) {
    return bytes == 0 ? mark(queue, waits)
                      : enqueue("copy to the device", waits, clEnqueueWriteBuffer, queue, buffer,
                                CL_FALSE, offset, bytes, from);
}

Event read_buffer(cl_command_queue queue, cl_mem buffer, std::size_t bytes, void* to,
                  std::span<const cl_event> waits) {
    return bytes == 0 ? mark(queue, waits)
                      : enqueue("copy from the device", waits, clEnqueueReadBuffer, queue, buffer,
                                CL_FALSE, 0, bytes, to);
}

Event launch(cl_command_queue queue, cl_kernel kernel, std::size_t global_size,
             std::size_t group_size, std::span<const cl_event> waits) {
    return enqueue("launch a kernel", waits, clEnqueueNDRangeKernel, queue, kernel, 1U, nullptr,
                   &global_size, &group_size);
}

} // namespace texeldb::detail
