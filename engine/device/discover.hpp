#pragma once

#include "device/device.hpp"

#include <functional>

namespace texeldb::detail {

/// `wanted`, or what the environment asks for, in lower case; empty for the best there is.
std::string device_wish(std::string_view wanted);

struct OpenedDevice {
    std::shared_ptr<const Device> device; ///< Null if the choice fell on the host.
    std::string reason;
};

/// The device of the application's queue or, without one, the best that `choose_device` gives and
/// that opens. `objection` may say why that one will not do after all.
OpenedDevice
open_device(cl_command_queue queue, std::string_view wanted,
            const std::function<std::string(const std::shared_ptr<const Device>&)>& objection = {});

/// Refuses to go on in a process forked after a driver was first used, where drivers hang.
void check_not_forked();

} // namespace texeldb::detail
