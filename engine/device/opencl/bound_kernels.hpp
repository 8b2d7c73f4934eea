#pragma once

#include "device/device.hpp"

/// Which of the application's kernels were last given which tables. OpenCL neither tells that nor
/// keeps an argument alive, and an update can move the tables. A kernel may go from one database to
/// another, so the record is the whole process's. Any number of threads may use it.
namespace texeldb::detail::opencl::bound_kernels {

/// Sets the argument, and holds `tables` for as long as the application holds the kernel.
void bind(const Device& owner, cl_kernel kernel, unsigned argument, const Buffer& tables);
/// Gives `to` to each kernel that has `from`.
void move(const Buffer& from, const Buffer& to);
void forget(const Device& owner);

} // namespace texeldb::detail::opencl::bound_kernels
