#pragma once

#include "device/opencl/loader.hpp"
#include "device/stream.hpp"

#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
// CLHPP is configured by macros and lives in inline functions. Under another name, this copy cannot
// be linked in place of the application's, whose settings may differ.
#define cl texeldb_clhpp // NOLINT(readability-identifier-naming)
#include <CL/opencl.hpp>
#undef cl

#include <string>
#include <string_view>

/// Calls of OpenCL's C API that throw this library's errors. CLHPP owns the handles.
namespace texeldb::detail::opencl {

namespace cl = texeldb_clhpp;

/// "CL_OUT_OF_RESOURCES", or the number.
std::string status_name(cl_int status);

/// Throws "OpenCL could not `action`" unless it went well.
void check(cl_int status, std::string_view action);

/// Calls a `clCreate…` function with these arguments and a place for its status.
template <class Owner, class Create, class... Arguments>
Owner create(std::string_view action, Create function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    Owner made;
    made() = function(arguments..., &status);
    check(status, action);
    return made;
}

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

template <class Value>
void set_argument(cl_kernel kernel, cl_uint number, const Value& value) {
    check(clSetKernelArg(kernel, number, sizeof value, &value), "set a kernel's argument");
}

// NOLINTEND(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)

} // namespace texeldb::detail::opencl
