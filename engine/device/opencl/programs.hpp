#pragma once

#include "device/device.hpp"
#include "device/opencl/calls.hpp"

namespace texeldb::detail::opencl {

/// A failure carries the compiler's log.
cl::Program compile(const Device& device, const std::string& source, const std::string& options);
/// The same through the disk cache, for a source that includes no file.
cl::Program compile_cached(const Device& device, const std::string& source,
                           const std::string& options);

} // namespace texeldb::detail::opencl
