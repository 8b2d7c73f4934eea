#pragma once

#include "device/stream.hpp"

#include <functional>

/// Timing work on a device, by the host's clock.
namespace texeldb::detail {

/// The seconds from calling `enqueue` until the stream's queue has finished.
double seconds_to_finish(Stream& stream, const std::function<void()>& enqueue);

/// The least time that `run` gives in `budget` seconds of runs: that least disturbed by other work.
double best_within(double budget, const std::function<double()>& run);

} // namespace texeldb::detail
