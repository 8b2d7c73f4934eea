#pragma once

#include "device/opencl.hpp"

#include <functional>

/// Timing work on a device, by the host's clock.
namespace texeldb::detail {

/// The seconds from calling `enqueue` until `queue` has finished. Unlike `wait_for` it never naps,
/// which would blur so short a time.
double seconds_to_finish(cl_command_queue queue, const std::function<void()>& enqueue);

/// The least time that `run` gives in `budget` seconds of runs: that least disturbed by other work.
double best_within(double budget, const std::function<double()>& run);

} // namespace texeldb::detail
