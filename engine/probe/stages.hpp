#pragma once

#include "probe/timed_kernel.hpp"

#include <texeldb/probe.hpp>

/// The experiments of a full probe.
namespace texeldb::detail {

/// Told what fraction of a stage is done. It returns false when the stage's time is up.
using Proceed = std::function<bool(double fraction)>;

/// Positive floats that do not compress, and that any image format keeps.
TexelRow probe_texels(std::size_t texels);

/// Both curves, up to the size of the store.
StorageCurves measure_curves(const Device& device, const TexelStore& store, const Proceed& proceed);

/// Where misses are mapped.
struct MissTarget {
    Storage storage = Storage::buffer;
    std::size_t width = 0;
    std::size_t height = 0;
};

/// `latency` tells how much must be read to empty the nearest cache, and what a miss should cost.
MissMap map_misses(const Device& device, const MissTarget& target, const CostCurve& latency,
                   const Proceed& proceed);

} // namespace texeldb::detail
