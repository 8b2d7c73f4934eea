#pragma once

#include "device/device.hpp"

/// What the rest of the engine may know of OpenCL: how to find and open its devices, and the
/// handles that the public API takes and gives.
namespace texeldb::detail::opencl {

/// The reason that `DeviceList::skipped` gives for an empty platform.
inline constexpr std::string_view no_devices = "no devices";

DeviceList list_devices();

/// Makes a context and a queue of its own.
std::shared_ptr<const Device> open(DeviceInfo info);
/// Joins the application's.
std::shared_ptr<const Device> open(cl_command_queue queue);

/// Null for no device, and for one of another back end.
cl_context context_of(const Device* device);
cl_command_queue queue_of(const Device* device);

} // namespace texeldb::detail::opencl
