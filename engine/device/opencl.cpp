#include "device/opencl.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

namespace texeldb::detail {
namespace {

template <class Raw, class Function>
void unless_null(Raw handle, Function function) {
    if (handle != nullptr) {
        function(handle);
    }
}

bool is_on_cpu(cl_command_queue queue) {
    auto* const device = query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    return query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
}

/// Null for a user event, and for one that has ended, whose queue may be gone.
cl_command_queue queue_if_pending(cl_event event, cl_int status) {
    return status > CL_COMPLETE
               ? query<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE)
               : nullptr;
}

/// Gives the status in which the event ends.
cl_int poll(cl_event event) {
    using Clock = std::chrono::steady_clock;
    using std::chrono::microseconds;
    if (auto* const queue = queue_if_pending(event, status_of(event))) {
        flush(queue);
        // A CPU's driver sleeps by itself, and each waking here would interrupt one of its workers.
        if (is_on_cpu(queue)) {
            clWaitForEvents(1, &event);
        }
    }
    // Short work is awaited awake. Then each nap is a small share of the wait so far.
    const auto start = Clock::now();
    cl_int status = CL_QUEUED;
    while ((status = status_of(event)) > CL_COMPLETE) {
        const auto waited = Clock::now() - start;
        if (waited < microseconds(60)) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(std::min<Clock::duration>(waited / 64, microseconds(2000)));
        }
    }
    return status;
}

} // namespace

void retain(cl_context handle) noexcept { unless_null(handle, clRetainContext); }
void retain(cl_command_queue handle) noexcept { unless_null(handle, clRetainCommandQueue); }
void retain(cl_mem handle) noexcept { unless_null(handle, clRetainMemObject); }
void retain(cl_program handle) noexcept { unless_null(handle, clRetainProgram); }
void retain(cl_kernel handle) noexcept { unless_null(handle, clRetainKernel); }
void retain(cl_event handle) noexcept { unless_null(handle, clRetainEvent); }
void release(cl_context handle) noexcept { unless_null(handle, clReleaseContext); }
void release(cl_command_queue handle) noexcept { unless_null(handle, clReleaseCommandQueue); }
void release(cl_mem handle) noexcept { unless_null(handle, clReleaseMemObject); }
void release(cl_program handle) noexcept { unless_null(handle, clReleaseProgram); }
void release(cl_kernel handle) noexcept { unless_null(handle, clReleaseKernel); }
void release(cl_event handle) noexcept { unless_null(handle, clReleaseEvent); }

std::string status_name(cl_int status) {
#define TEXELDB_NAMED(code) {code, #code}
    static const std::map<cl_int, const char*> names{
        TEXELDB_NAMED(CL_DEVICE_NOT_FOUND),
        TEXELDB_NAMED(CL_DEVICE_NOT_AVAILABLE),
        TEXELDB_NAMED(CL_COMPILER_NOT_AVAILABLE),
        TEXELDB_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        TEXELDB_NAMED(CL_OUT_OF_RESOURCES),
        TEXELDB_NAMED(CL_OUT_OF_HOST_MEMORY),
        TEXELDB_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
        TEXELDB_NAMED(CL_BUILD_PROGRAM_FAILURE),
        TEXELDB_NAMED(CL_MAP_FAILURE),
        TEXELDB_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        TEXELDB_NAMED(CL_INVALID_VALUE),
        TEXELDB_NAMED(CL_INVALID_PLATFORM),
        TEXELDB_NAMED(CL_INVALID_DEVICE),
        TEXELDB_NAMED(CL_INVALID_CONTEXT),
        TEXELDB_NAMED(CL_INVALID_COMMAND_QUEUE),
        TEXELDB_NAMED(CL_INVALID_MEM_OBJECT),
        TEXELDB_NAMED(CL_INVALID_IMAGE_SIZE),
        TEXELDB_NAMED(CL_INVALID_BUILD_OPTIONS),
        TEXELDB_NAMED(CL_INVALID_PROGRAM),
        TEXELDB_NAMED(CL_INVALID_KERNEL),
        TEXELDB_NAMED(CL_INVALID_ARG_INDEX),
        TEXELDB_NAMED(CL_INVALID_ARG_VALUE),
        TEXELDB_NAMED(CL_INVALID_ARG_SIZE),
        TEXELDB_NAMED(CL_INVALID_KERNEL_ARGS),
        TEXELDB_NAMED(CL_INVALID_WORK_GROUP_SIZE),
        TEXELDB_NAMED(CL_INVALID_EVENT_WAIT_LIST),
        TEXELDB_NAMED(CL_INVALID_EVENT),
        TEXELDB_NAMED(CL_INVALID_OPERATION),
        TEXELDB_NAMED(CL_INVALID_BUFFER_SIZE)};
#undef TEXELDB_NAMED
    const auto named = names.find(status);
    return named != names.end() ? named->second : fmt::format("error {}", status);
}

void check(cl_int status, std::string_view action) {
    if (status != CL_SUCCESS) {
        const bool exhausted =
            status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES;
        fail(ErrorKind::device, "OpenCL could not {}: {}{}", action, status_name(status),
             exhausted ? "; the device is out of memory or was reset" : "");
    }
}

cl_int status_of(cl_event event) {
    return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void flush(cl_command_queue queue) { check(clFlush(queue), "start its work"); }

void flush_for(std::span<const cl_event> events, cl_command_queue own) {
    for (cl_event event : events) {
        const cl_int status = status_of(event);
        if (status < CL_COMPLETE) {
            fail(ErrorKind::device,
                 "the work did not start, since an event in its `wait_for` failed: {}",
                 status_name(status));
        }
        if (auto* const queue = queue_if_pending(event, status); queue != nullptr && queue != own) {
            flush(queue);
        }
    }
}

Event mark(cl_command_queue queue, std::span<const cl_event> waits) {
    Event marker = enqueue("mark its place", waits, clEnqueueMarkerWithWaitList, queue);
    flush(queue);
    return marker;
}

void wait_for_all(std::span<const cl_event> events) {
    flush_for(events);
    std::ranges::for_each(events, wait_for);
}

void wait_for(cl_event event) {
    try {
        check(poll(event), "finish its work");
    } catch (const Error&) {
        clWaitForEvents(1, &event); // A copy may still be using memory that the caller will free.
        throw;
    }
    check(clWaitForEvents(1, &event), "finish its work"); // This is what makes results visible.
}

} // namespace texeldb::detail
