#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "base/lazy.hpp"
#include "base/os.hpp"
#include "base/text.hpp"
#include "device/disk_cache.hpp"
#include "device/opencl/backend.hpp"
#include "device/opencl/inspect.hpp"
#include "device/opencl/pinned.hpp"
#include "device/opencl/programs.hpp"
#include "device/opencl/queues.hpp"

#include <array>

namespace texeldb::detail::opencl {
namespace {

template <class Create, class... Arguments>
Buffer create_memory(std::string_view action, Create function, Arguments... arguments) {
    return {create<cl::Memory>(action, function, arguments...)()};
}

/// PoCL uses small pages, with which nearly every lookup misses in the page tables too. This is no
/// good for Mesa 22, which cannot make an image over such a buffer.
Buffer make_host_buffer(cl_context context, std::size_t bytes, cl_mem_flags flags) {
    using Memory = std::shared_ptr<std::byte>;
    auto memory = std::make_unique<Memory>(os::allocate(bytes));
    Buffer buffer = create_memory("allocate " + format_bytes(bytes), clCreateBuffer, context,
                                  flags | CL_MEM_USE_HOST_PTR, bytes, memory->get());
    const auto release = [](cl_mem, void* kept) { delete static_cast<Memory*>(kept); };
    check(clSetMemObjectDestructorCallback(buffer.get(), release, memory.get()), "keep a buffer");
    [[maybe_unused]] const Memory* const owned_by_callback = memory.release();
    return buffer;
}

class UserEvent : public Gate {
public:
    explicit UserEvent(cl_context context)
        : event_(create<cl::Event>("make an event", clCreateUserEvent, context)) {}

    [[nodiscard]] Event event() const override { return event_(); }
    void end(bool failed) noexcept override {
        clSetUserEventStatus(event_(),
                             failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE);
    }

private:
    cl::Event event_;
};

class OpenClDevice : public Device {
public:
    /// Without a `queue`, it makes one.
    OpenClDevice(DeviceInfo its_info, cl::Context context, cl_command_queue queue)
        : Device(std::move(its_info)), context_(std::move(context)), queues_(context_(), info().id),
          queue_(queue != nullptr ? cl::CommandQueue(queue, true) : queues_.make_queue()),
          pinned_(std::make_shared<PinnedBlocks>(queues_.make_queue())) {}

    [[nodiscard]] cl_context context() const { return context_(); }
    [[nodiscard]] cl_command_queue queue() const { return queue_(); }

    [[nodiscard]] bool has_long_atomics() const override {
        return extensions_.find("cl_khr_int64_base_atomics") != std::string::npos &&
               extensions_.find("cl_khr_int64_extended_atomics") != std::string::npos;
    }

    [[nodiscard]] bool has_standard_floats() const override {
        return (float_rules_ & CL_FP_ROUND_TO_NEAREST) != 0 && (float_rules_ & CL_FP_INF_NAN) != 0;
    }

    [[nodiscard]] bool keeps_denormals() const override {
        return (float_rules_ & CL_FP_DENORM) != 0;
    }

    [[nodiscard]] std::size_t most_arguments() const override { return argument_bytes_ / 8; }

    /// NVIDIA's driver reports 256 work-items as the most for every kernel, yet fits a kernel to
    /// whatever size it requires. This tries that, once.
    [[nodiscard]] bool takes_any_required_size() const override {
        return is_nvidia(info()) && takes_any_size_.get([&] {
            if (const auto kept = disk_cache::load(info(), "limits", "work-groups")) {
                return kept == "any";
            }
            const bool launched = can_launch_group_of(info().max_work_group_size);
            disk_cache::store(info(), "limits", "work-groups", launched ? "any" : "as reported");
            return launched;
        });
    }

    [[nodiscard]] Buffer make_buffer(std::size_t bytes, Access access) const override {
        const cl_mem_flags flags =
            access == Access::read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
        constexpr std::size_t large_bytes = std::size_t{4} << 20;
        return is_pocl_cpu(info()) && bytes >= large_bytes && bytes <= info().max_allocation_bytes
                   ? make_host_buffer(context(), bytes, flags)
                   : allocate(bytes, flags);
    }

    [[nodiscard]] Buffer make_constants(std::span<const std::byte> bytes) const override {
        // OpenCL only reads them.
        return allocate(bytes.size(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                        const_cast<std::byte*>(bytes.data()));
    }

    [[nodiscard]] Buffer make_texture(const TextureShape& shape,
                                      const Buffer& over) const override {
        const cl_image_format format{
            CL_RGBA, static_cast<cl_channel_type>(shape.as_floats ? CL_FLOAT : CL_UNSIGNED_INT32)};
        cl_image_desc image{};
        image.image_type = over ? CL_MEM_OBJECT_IMAGE1D_BUFFER : CL_MEM_OBJECT_IMAGE2D;
        image.image_width = shape.width;
        image.image_height = shape.height;
        image.buffer = over.get();
        return create_memory("make an image", clCreateImage, context(),
                             cl_mem_flags{CL_MEM_READ_ONLY}, &format, &image, nullptr);
    }

    [[nodiscard]] std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) const override {
        return pinned_->map(allocate(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR),
                            std::max<std::size_t>(bytes, 1));
    }

    [[nodiscard]] bool is_pinned(const void* first, std::size_t bytes) const override {
        return pinned_->contains(first, bytes);
    }

    [[nodiscard]] std::string prelude() const override { return kernel_file("prelude/opencl.cl"); }

    [[nodiscard]] std::unique_ptr<Kernel> build(const std::string& source,
                                                const char* name) const override {
        // Some drivers print warnings to the application's standard error.
        const cl::Program program = compile_cached(*this, prelude() + source, "-cl-std=CL1.2 -w");
        return std::make_unique<OpenClKernel>(
            create<cl::Kernel>("make a kernel", clCreateKernel, program(), name), info().id);
    }

    [[nodiscard]] std::unique_ptr<Stream> shared_stream(CUstream_st* callers) const override {
        if (callers != nullptr) {
            fail(ErrorKind::usage,
                 "a CUDA stream was given, but the database is open under OpenCL");
        }
        return queues_.stream_on(queue());
    }
    [[nodiscard]] std::unique_ptr<Stream> own_stream() const override {
        return queues_.own_stream();
    }
    [[nodiscard]] std::unique_ptr<Gate> make_gate() const override {
        return std::make_unique<UserEvent>(context());
    }

    [[nodiscard]] bool owns(const Buffer& buffer) const override {
        return buffer.get() != nullptr &&
               query<cl_context>(clGetMemObjectInfo, buffer.get(), CL_MEM_CONTEXT) == context();
    }
    [[nodiscard]] bool owns(const Event& event) const override {
        return event.get() != nullptr &&
               query<cl_context>(clGetEventInfo, event.get(), CL_EVENT_CONTEXT) == context();
    }

private:
    [[nodiscard]] Buffer allocate(std::size_t bytes, cl_mem_flags flags,
                                  void* content = nullptr) const {
        if (bytes > info().max_allocation_bytes) {
            fail(ErrorKind::device, "{} allocates at most {} at once, not {}; use smaller batches",
                 info().name, format_bytes(info().max_allocation_bytes), format_bytes(bytes));
        }
        return create_memory("allocate " + format_bytes(bytes), clCreateBuffer, context(), flags,
                             std::max<std::size_t>(bytes, 1), content);
    }

    [[nodiscard]] bool can_launch_group_of(std::size_t size) const {
        const auto kernel = build(
            fmt::format(
                "__kernel __attribute__((reqd_work_group_size({}, 1, 1))) void idle(uint x) {{}}",
                size),
            "idle");
        const auto stream = own_stream();
        try {
            stream->launch(*kernel, size, size, {{0U}});
            stream->drain();
            return true;
        } catch (const Error&) {
            return false;
        }
    }

    std::string extensions_ = query_text(clGetDeviceInfo, info().id, CL_DEVICE_EXTENSIONS);
    cl_device_fp_config float_rules_ =
        query<cl_device_fp_config>(clGetDeviceInfo, info().id, CL_DEVICE_SINGLE_FP_CONFIG);
    std::size_t argument_bytes_ =
        query<std::size_t>(clGetDeviceInfo, info().id, CL_DEVICE_MAX_PARAMETER_SIZE);
    Lazy<bool> takes_any_size_;
    cl::Context context_;
    mutable Queues queues_;
    cl::CommandQueue queue_;
    std::shared_ptr<PinnedBlocks> pinned_;
};

} // namespace

std::shared_ptr<const Device> open(DeviceInfo info) {
    auto* const platform = query<cl_platform_id>(clGetDeviceInfo, info.id, CL_DEVICE_PLATFORM);
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    auto context = create<cl::Context>("open " + info.name, clCreateContext, properties.data(), 1U,
                                       &info.id, nullptr, nullptr);
    return std::make_shared<OpenClDevice>(std::move(info), std::move(context), nullptr);
}

std::shared_ptr<const Device> open(cl_command_queue queue) {
    DeviceInfo info = inspect(query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE));
    if (!info.unusable.empty()) {
        fail(ErrorKind::device, "cannot use {}: {}", info.name, info.unusable);
    }
    cl::Context context(query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT), true);
    return std::make_shared<OpenClDevice>(std::move(info), std::move(context), queue);
}

cl_context context_of(const Device* device) {
    const auto* const own = dynamic_cast<const OpenClDevice*>(device);
    return own != nullptr ? own->context() : nullptr;
}

cl_command_queue queue_of(const Device* device) {
    const auto* const own = dynamic_cast<const OpenClDevice*>(device);
    return own != nullptr ? own->queue() : nullptr;
}

} // namespace texeldb::detail::opencl
