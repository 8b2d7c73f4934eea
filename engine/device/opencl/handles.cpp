// The public handles, which are how OpenCL's objects enter the engine.

#include "device/opencl/events.hpp"

namespace texeldb::detail {
namespace opencl {
namespace {

class HeldMemory : public DeviceMemory {
public:
    HeldMemory(cl_mem raw, bool retains) : memory_(raw, retains) {}

    [[nodiscard]] std::size_t bytes() const override { return ask<std::size_t>(CL_MEM_SIZE); }
    [[nodiscard]] Extent extent() const override {
        auto* const parent = ask<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT);
        const auto begin = ask<std::size_t>(CL_MEM_OFFSET);
        return {parent != nullptr ? parent : memory_(), begin, begin + bytes()};
    }
    [[nodiscard]] bool is_writable() const override {
        return ask<cl_mem_object_type>(CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER &&
               (ask<cl_mem_flags>(CL_MEM_FLAGS) & CL_MEM_READ_ONLY) == 0;
    }

private:
    template <class Value>
    [[nodiscard]] Value ask(cl_mem_info name) const {
        return query<Value>(clGetMemObjectInfo, memory_(), name);
    }

    cl::Memory memory_;
};

class HeldEvent : public DeviceEvent {
public:
    HeldEvent(cl_event raw, bool retains) : event_(raw, retains) {}

    [[nodiscard]] bool is_pending() const override { return status_of(event_()) > CL_COMPLETE; }
    void submit() const override { opencl::submit(event_()); }
    void wait() const override { await(event_()); }

private:
    cl::Event event_;
};

} // namespace
} // namespace opencl

std::shared_ptr<const DeviceMemory> hold(cl_mem raw, bool adopts) {
    return std::make_shared<opencl::HeldMemory>(raw, !adopts);
}
std::shared_ptr<const DeviceEvent> hold(cl_event raw, bool adopts) {
    return std::make_shared<opencl::HeldEvent>(raw, !adopts);
}
std::shared_ptr<const void> hold(cl_context raw, bool adopts) {
    return std::make_shared<opencl::cl::Context>(raw, !adopts);
}
std::shared_ptr<const void> hold(cl_command_queue raw, bool adopts) {
    return std::make_shared<opencl::cl::CommandQueue>(raw, !adopts);
}
std::shared_ptr<const void> hold(cl_program raw, bool adopts) {
    return std::make_shared<opencl::cl::Program>(raw, !adopts);
}
std::shared_ptr<const void> hold(cl_kernel raw, bool adopts) {
    return std::make_shared<opencl::cl::Kernel>(raw, !adopts);
}

void retain(cl_mem raw) {
    opencl::cl::Memory held(raw, true);
    held() = nullptr;
}

} // namespace texeldb::detail
