#pragma once

#include "device/opencl/calls.hpp"

namespace texeldb::detail::opencl {

/// `CL_COMPLETE`, above that while it is pending, and below if it has failed.
cl_int status_of(cl_event event);

/// A driver may hold commands back until their queue is flushed, so an event must be flushed before
/// another queue, or the application, gets to wait for it.
void flush(cl_command_queue queue);
/// Flushes the queue of a pending event, unless it is `own`. Throws if the event has failed, since
/// a driver may run on past that.
void submit(cl_event event, cl_command_queue own = nullptr);

/// Blocks until the event ends, and throws if it failed. Some drivers' own wait spins a core.
void await(cl_event event);

} // namespace texeldb::detail::opencl
