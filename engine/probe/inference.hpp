#pragma once

#include <texeldb/probe.hpp>

#include <limits>
#include <span>

/// From timings to conclusions. Nothing here touches a device.
namespace texeldb::detail {

/// A curve that ends short of this may not have left the last cache.
inline constexpr std::size_t conclusive_bytes = std::size_t{128} << 20;

/// Sizes in whole cache lines and equal ratios, `per_doubling` of them to each factor of two.
std::vector<std::size_t> table_sizes(std::size_t least, std::size_t most, int per_doubling);

/// A level is flat over a doubling of the size, and then clearly slower within a trebling.
std::vector<CacheLevel> find_levels(std::span<const CostCurve::Point> points);

/// The size of the last level, unless the curve is too short or hints at another beyond it.
std::optional<std::size_t> last_cache_bytes(std::span<const CostCurve::Point> points);

/// How to make a read miss the nearest cache, and no other.
struct Eviction {
    std::size_t bytes = 0; ///< To read beforehand.
    /// A miss that seems dearer than this was not timed alone.
    double most_miss_seconds = std::numeric_limits<double>::infinity();
};

Eviction plan_eviction(const CostCurve& latency);

/// Seconds for a miss and the read after it, with several samples of each kind.
struct PairTimings {
    std::size_t columns = 0;
    double most_miss_seconds = Eviction{}.most_miss_seconds;
    std::vector<double> hit{};               ///< The second read is of the same texel,
    std::vector<double> miss{};              ///< of one far away,
    std::vector<std::vector<double>> near{}; ///< or of each of the map's, row by row.
};

/// Fills in the map's `texels`, `miss_seconds` and `bytes`, as far as the timings allow.
void read_misses(const PairTimings& timings, MissMap& map);

} // namespace texeldb::detail
