#pragma once

#include <texeldb/handles.hpp>

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <span>
#include <string>
#include <string_view>
#include <vector>

/// A thin layer on OpenCL's C API. The Khronos C++ bindings are configured by macros and live in
/// inline functions, so a copy in here could clash with the application's own.
namespace texeldb::detail {

using Context = Handle<cl_context>;
using Queue = Handle<cl_command_queue>;
using Program = Handle<cl_program>;
using Kernel = Handle<cl_kernel>;

/// "CL_OUT_OF_RESOURCES", or the number.
std::string status_name(cl_int status);

/// Throws "OpenCL could not `action`" unless it went well.
void check(cl_int status, std::string_view action);

/// Calls a `clCreate…` function with these arguments and a place for its status.
template <class Create, class... Arguments>
auto create(std::string_view action, Create function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    auto handle =
        Handle<decltype(function(arguments..., &status))>::adopt(function(arguments..., &status));
    check(status, action);
    return handle;
}

/// A driver may hold commands back until their queue is flushed, so an event must be flushed before
/// another queue, or the application, gets to wait for it.
void flush(cl_command_queue queue);
/// Flushes the queues of those events that are pending, but for `own`. Throws if one has failed,
/// since a driver may run on past that.
void flush_for(std::span<const cl_event> events, cl_command_queue own = nullptr);

/// Calls a `clEnqueue…` function with these arguments, the events to wait for and its own.
template <class Enqueue, class... Arguments>
Event enqueue(std::string_view action, std::span<const cl_event> waits, Enqueue function,
              cl_command_queue queue, Arguments... arguments) {
    flush_for(waits, queue);
    cl_event event = nullptr;
    check(function(queue, arguments..., static_cast<cl_uint>(waits.size()),
                   waits.empty() ? nullptr : waits.data(), &event),
          action);
    return Event::adopt(event);
}

/// A flushed event that follows `waits` or, without any, all that is in the queue.
Event mark(cl_command_queue queue, std::span<const cl_event> waits = {});

// Handles are pointers, and OpenCL takes them by address and size.
// NOLINTBEGIN(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)

/// Calls a `clGet…Info` function for a value of fixed size.
template <class Value, class Get, class... Arguments>
Value query(Get function, Arguments... arguments) {
    Value value{};
    check(function(arguments..., sizeof(Value), &value, nullptr), "answer a query");
    return value;
}

/// The same for text, without the padding that some drivers add.
template <class Get, class... Arguments>
std::string query_text(Get function, Arguments... arguments) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), "answer a query");
    std::string text(size + 1, '\0');
    check(function(arguments..., text.size(), text.data(), nullptr), "answer a query");
    constexpr std::string_view padding(" \n\0", 3);
    text.erase(text.find_last_not_of(padding) + 1);
    return text.erase(0, text.find_first_not_of(padding));
}

/// Sets a kernel's arguments in order.
class ArgumentSetter {
public:
    explicit ArgumentSetter(cl_kernel kernel, cl_uint first = 0) : kernel_(kernel), next_(first) {}

    template <class... Values>
    void add(const Values&... values) {
        (check(clSetKernelArg(kernel_, next_++, sizeof(Values), &values),
               "set a kernel's argument"),
         ...);
    }

private:
    cl_kernel kernel_;
    cl_uint next_;
};

// NOLINTEND(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)

/// Blocks until the event completes, and throws if it failed. Some drivers' own wait spins a core.
void wait_for(cl_event event);
/// The same for several, any of which may be waiting for another.
void wait_for_all(std::span<const cl_event> events);

/// `CL_COMPLETE`, above that while it is pending, and below if it has failed.
cl_int status_of(cl_event event);

} // namespace texeldb::detail
