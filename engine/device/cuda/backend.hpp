#pragma once

#include "device/device.hpp"

/// What the rest of the engine may know of CUDA: how to find and open its devices.
namespace texeldb::detail::cuda {

/// A machine with no driver or no card adds nothing.
void add_devices(DeviceList& list);

std::shared_ptr<const Device> open(DeviceInfo info);

/// Waits for all the work on a card, the application's too.
void finish_card(int ordinal);

} // namespace texeldb::detail::cuda
