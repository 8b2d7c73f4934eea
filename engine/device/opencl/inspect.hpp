#pragma once

#include <texeldb/device.hpp>

namespace texeldb::detail::opencl {

DeviceInfo inspect(cl_device_id id);

} // namespace texeldb::detail::opencl
