#include "device/opencl/events.hpp"

#include "base/fail.hpp"
#include "device/napping.hpp"

namespace texeldb::detail::opencl {
namespace {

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
    if (auto* const queue = queue_if_pending(event, status_of(event))) {
        flush(queue);
        // A CPU's driver sleeps by itself, and each waking here would interrupt one of its workers.
        if (is_on_cpu(queue)) {
            clWaitForEvents(1, &event);
        }
    }
    cl_int status = CL_QUEUED;
    nap_while([&] { return (status = status_of(event)) > CL_COMPLETE; });
    return status;
}

} // namespace

cl_int status_of(cl_event event) {
    return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void flush(cl_command_queue queue) { check(clFlush(queue), "start its work"); }

void submit(cl_event event, cl_command_queue own) {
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

void await(cl_event event) {
    try {
        check(poll(event), "finish its work");
    } catch (const Error&) {
        clWaitForEvents(1, &event); // A copy may still be using memory that the caller will free.
        throw;
    }
    check(clWaitForEvents(1, &event), "finish its work"); // This is what makes results visible.
}

} // namespace texeldb::detail::opencl
