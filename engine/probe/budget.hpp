#pragma once

#include "device/device.hpp"
#include "layout/layout.hpp"

namespace texeldb::detail {

/// The bytes that tables may take and still be read at the last cache level's rate: the answer of
/// a full probe, or else an estimate that is made once, in at most about 80 ms.
std::size_t cache_budget(const Device& device);

/// Sets what `cache_budget` gives for this device from now on, in other processes too.
void remember_cache_budget(const DeviceInfo& device, std::size_t bytes);

} // namespace texeldb::detail
