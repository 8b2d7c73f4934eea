#pragma once

#include <texeldb/device.hpp>

namespace texeldb::detail {

DeviceInfo inspect_device(cl_device_id id);

/// `wanted`, or what the environment asks for, in lower case; empty for the best there is.
std::string device_wish(std::string_view wanted);

/// The usable devices that match a wish, best first.
std::vector<std::size_t> rank_devices(const DeviceList& list, const std::string& wish);

/// "; passed over NAME: why" for each unusable device and each broken platform.
std::string passed_over(const DeviceList& list);

/// Refuses to go on in a process forked after OpenCL was first used, where drivers hang.
void check_not_forked();

} // namespace texeldb::detail
