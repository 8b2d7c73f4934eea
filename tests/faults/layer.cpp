// The layer's entry points, and the hooks that count references and inject faults.

#include "faults/disguise.hpp"
#include "faults/ledger.hpp"

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <sstream>
#include <tuple>
#include <utility>

namespace texeldb::test::layer {
namespace {

cl_icd_dispatch below;
cl_icd_dispatch hooks;

Ledger& ledger() { return Ledger::instance(); }

constexpr std::string_view kind_of(cl_context /*object*/) { return "context"; }
constexpr std::string_view kind_of(cl_command_queue /*object*/) { return "queue"; }
constexpr std::string_view kind_of(cl_mem /*object*/) { return "memory"; }
constexpr std::string_view kind_of(cl_program /*object*/) { return "program"; }
constexpr std::string_view kind_of(cl_kernel /*object*/) { return "kernel"; }
constexpr std::string_view kind_of(cl_event /*object*/) { return "event"; }
constexpr std::string_view kind_of(void* /*address*/) { return "mapping"; }

template <class Object>
void count(Object object, std::ptrdiff_t change) {
    if (object != nullptr) {
        ledger().add_reference(kind_of(object), object, change);
    }
}

/// The error that a driver would most likely give.
cl_int error_for(std::string_view function) {
    if (function == "clBuildProgram") {
        return CL_BUILD_PROGRAM_FAILURE;
    }
    return function == "clCreateBuffer" || function == "clCreateImage"
               ? CL_MEM_OBJECT_ALLOCATION_FAILURE
               : CL_OUT_OF_RESOURCES;
}

bool any_failed(cl_uint size, const cl_event* events) {
    return std::ranges::any_of(std::span(events, size),
                               [](cl_event event) { return ledger().has_failed(event); });
}

void count_stalls(cl_command_queue queue, std::span<const cl_event> waits) {
    for (cl_event event : waits) {
        if (const void* const other = ledger().unflushed_queue(event);
            other != nullptr && other != queue) {
            ledger().add_stall();
        }
    }
}

template <auto Member>
std::string_view name_of;

template <auto Member, std::ptrdiff_t Change, class Object>
cl_int counting(Object object) {
    count(object, Change); // First, since a released object's address is free for another thread.
    return (below.*Member)(object);
}

template <auto Member, class... Arguments>
cl_int failing(Arguments... arguments) {
    return ledger().strikes(Stage::call, name_of<Member>) ? error_for(name_of<Member>)
                                                          : (below.*Member)(arguments...);
}

/// For a function whose last argument takes the status.
template <auto Member, class Object, class... Arguments>
Object creating(Arguments... arguments) {
    if (ledger().strikes(Stage::call, name_of<Member>)) {
        if (cl_int* const status = std::get<sizeof...(Arguments) - 1>(std::tie(arguments...))) {
            *status = error_for(name_of<Member>);
        }
        return nullptr;
    }
    const Object object = (below.*Member)(arguments...);
    count(object, 1);
    return object;
}

/// For a function whose last three arguments are the events to wait for, and its own.
template <auto Member, class... Arguments>
cl_int enqueuing(cl_command_queue queue, Arguments... arguments) {
    if (ledger().strikes(Stage::call, name_of<Member>)) {
        return error_for(name_of<Member>);
    }
    const std::tuple all(arguments...);
    const cl_uint wait_count = std::get<sizeof...(Arguments) - 3>(all);
    const cl_event* const waits = std::get<sizeof...(Arguments) - 2>(all);
    cl_event* const event = std::get<sizeof...(Arguments) - 1>(all);

    count_stalls(queue, {waits, wait_count});
    const bool fails =
        ledger().strikes(Stage::command, name_of<Member>) || any_failed(wait_count, waits);
    if constexpr (std::is_same_v<decltype(Member),
                                 decltype(&cl_icd_dispatch::clEnqueueReadBuffer)>) {
        if (fails) {
            const auto [buffer, blocks, offset, bytes, to, count, list, own] = all;
            std::memset(to, 0xA5, bytes); // It may hold the right answers from an earlier call.
        }
    }
    const cl_int status = fails ? below.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event)
                                : (below.*Member)(queue, arguments...);
    if (status == CL_SUCCESS && event != nullptr) {
        count(*event, 1);
        ledger().mark_unflushed(*event, queue);
        if (fails) {
            ledger().mark_failed(*event);
        }
    }
    return status;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                     cl_int* status) {
    auto* const buffer =
        creating<&cl_icd_dispatch::clCreateBuffer, cl_mem>(context, flags, bytes, host, status);
    if (buffer != nullptr && (flags & CL_MEM_ALLOC_HOST_PTR) == 0) {
        ledger().set_bytes(buffer, bytes);
    }
    return buffer;
}

cl_int unmap(cl_command_queue queue, cl_mem buffer, void* address, cl_uint wait_count,
             const cl_event* waits, cl_event* event) {
    count(address, -1);
    const cl_int status =
        below.clEnqueueUnmapMemObject(queue, buffer, address, wait_count, waits, event);
    count(status == CL_SUCCESS && event != nullptr ? *event : nullptr, 1);
    return status;
}

cl_int flush(cl_command_queue queue) {
    if (ledger().strikes(Stage::call, "clFlush")) {
        return CL_OUT_OF_RESOURCES;
    }
    ledger().flush(queue);
    return below.clFlush(queue);
}

// A wait that reports an error has still waited: a failed device no longer touches host memory.

cl_int finish(cl_command_queue queue) {
    ledger().flush(queue);
    const cl_int status = below.clFinish(queue);
    return ledger().strikes(Stage::call, "clFinish") ? CL_OUT_OF_RESOURCES : status;
}

cl_int wait_for_events(cl_uint size, const cl_event* events) {
    for (cl_event event : std::span(events, size)) {
        ledger().flush(ledger().unflushed_queue(event));
    }
    const cl_int status = below.clWaitForEvents(size, events);
    if (ledger().strikes(Stage::call, "clWaitForEvents")) {
        return CL_OUT_OF_RESOURCES;
    }
    return any_failed(size, events) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

cl_int get_event_info(cl_event event, cl_event_info name, std::size_t size, void* answer,
                      std::size_t* needed) {
    thread_local cl_event last_polled = nullptr;
    const bool polls = name == CL_EVENT_COMMAND_EXECUTION_STATUS;
    const bool again = std::exchange(last_polled, polls ? event : nullptr) == event && polls;
    if (!again && ledger().strikes(Stage::call, "clGetEventInfo")) {
        return CL_OUT_OF_RESOURCES;
    }
    const cl_int status = below.clGetEventInfo(event, name, size, answer, needed);
    if (auto* const progress = static_cast<cl_int*>(answer); status == CL_SUCCESS && polls) {
        if (ledger().unflushed_queue(event) != nullptr) {
            *progress = CL_QUEUED;
        } else if (*progress == CL_COMPLETE && ledger().has_failed(event)) {
            *progress = CL_OUT_OF_RESOURCES;
        }
    }
    return status;
}

// The templates' other parameters are deduced from the type of the member that they are put in.
#define HOOK(function, hook, ...)                                                                  \
    name_of<&cl_icd_dispatch::function> = #function;                                               \
    hooks.function = hook<&cl_icd_dispatch::function __VA_OPT__(, ) __VA_ARGS__>
#define HOOK_REFERENCES(object)                                                                    \
    HOOK(clRetain##object, counting, 1);                                                           \
    HOOK(clRelease##object, counting, -1)

void hook_objects() {
    HOOK_REFERENCES(Context);
    HOOK_REFERENCES(CommandQueue);
    HOOK_REFERENCES(MemObject);
    HOOK_REFERENCES(Program);
    HOOK_REFERENCES(Kernel);
    HOOK_REFERENCES(Event);
    HOOK(clCreateContext, creating, cl_context);
    HOOK(clCreateCommandQueue, creating, cl_command_queue);
    HOOK(clCreateBuffer, creating, cl_mem);
    HOOK(clCreateSubBuffer, creating, cl_mem);
    HOOK(clCreateImage, creating, cl_mem);
    HOOK(clCreateProgramWithSource, creating, cl_program);
    HOOK(clCreateProgramWithBinary, creating, cl_program);
    HOOK(clCreateKernel, creating, cl_kernel);
    HOOK(clCreateUserEvent, creating, cl_event);
    HOOK(clEnqueueMapBuffer, creating, void*);
    hooks.clCreateBuffer = create_buffer;
    hooks.clEnqueueUnmapMemObject = unmap;
}

void hook_work() {
    HOOK(clEnqueueReadBuffer, enqueuing);
    HOOK(clEnqueueWriteBuffer, enqueuing);
    HOOK(clEnqueueCopyBuffer, enqueuing);
    HOOK(clEnqueueFillBuffer, enqueuing);
    HOOK(clEnqueueWriteImage, enqueuing);
    HOOK(clEnqueueNDRangeKernel, enqueuing);
    HOOK(clEnqueueMarkerWithWaitList, enqueuing);
    HOOK(clEnqueueBarrierWithWaitList, enqueuing);
    HOOK(clBuildProgram, failing);
    HOOK(clSetKernelArg, failing);
    hooks.clFlush = flush;
    hooks.clFinish = finish;
    hooks.clWaitForEvents = wait_for_events;
}

void hook_queries() {
    HOOK(clGetPlatformIDs, failing);
    HOOK(clGetPlatformInfo, failing);
    HOOK(clGetDeviceIDs, failing);
    HOOK(clGetDeviceInfo, failing);
    HOOK(clGetContextInfo, failing);
    HOOK(clGetCommandQueueInfo, failing);
    HOOK(clGetMemObjectInfo, failing);
    HOOK(clGetProgramInfo, failing);
    HOOK(clGetProgramBuildInfo, failing);
    HOOK(clGetKernelInfo, failing);
    HOOK(clGetKernelWorkGroupInfo, failing);
    hooks.clGetEventInfo = get_event_info;
}

void inject_from_environment() {
    if (const char* const text = std::getenv("TEXELDB_FAULT")) {
        Fault fault{.lasts = true};
        std::string stage;
        std::istringstream(text) >> stage >> fault.spared >> fault.function;
        fault.stage = stage == "command" ? Stage::command : Stage::call;
        inject(fault);
    }
    if (std::getenv("TEXELDB_SOURCES") != nullptr) {
        wear({.discrete_gpu = true});
    }
}

} // namespace
} // namespace texeldb::test::layer

// NOLINTBEGIN(readability-identifier-naming)

cl_int clGetLayerInfo(cl_layer_info name, std::size_t size, void* answer, std::size_t* needed) {
    constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (answer != nullptr && size < sizeof version)) {
        return CL_INVALID_VALUE;
    }
    if (answer != nullptr) {
        std::memcpy(answer, &version, sizeof version);
    }
    if (needed != nullptr) {
        *needed = sizeof version;
    }
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint size, const cl_icd_dispatch* functions, cl_uint* own_size,
                   const cl_icd_dispatch** own_functions) {
    using namespace texeldb::test::layer;
    *own_size = std::min<cl_uint>(size, sizeof hooks / sizeof(void*));
    std::memcpy(&below, functions, *own_size * sizeof(void*));
    hooks = below = disguised(below);
    hook_objects();
    hook_work();
    hook_queries();
    inject_from_environment();
    *own_functions = &hooks;
    return CL_SUCCESS;
}

// NOLINTEND(readability-identifier-naming)
