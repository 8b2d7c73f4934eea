#include "probe/inference.hpp"

#include "layout/texel_row.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
namespace {

using Point = CostCurve::Point;

constexpr double flat_ratio = 1.12;
constexpr double step_ratio = 1.3;

/// The sample that this fraction of them lie below.
double quantile(std::vector<double> samples, double fraction) {
    std::ranges::sort(samples);
    return samples[static_cast<std::size_t>(fraction * static_cast<double>(samples.size() - 1))];
}

/// Drops lone outliers, then bumps: a table is never truly slower than a larger one.
std::vector<Point> smoothed(std::span<const Point> points) {
    std::vector<Point> smooth(points.begin(), points.end());
    for (std::size_t i = 1; i + 1 < points.size(); ++i) {
        smooth[i].seconds_per_read =
            quantile({points[i - 1].seconds_per_read, points[i].seconds_per_read,
                      points[i + 1].seconds_per_read},
                     0.5);
    }
    for (std::size_t i = smooth.size(); i-- > 1;) {
        smooth[i - 1].seconds_per_read =
            std::min(smooth[i - 1].seconds_per_read, smooth[i].seconds_per_read);
    }
    return smooth;
}

/// The cost at the measured size that is nearest to `bytes`.
double cost_near(std::span<const Point> points, std::size_t bytes) {
    const auto distance = [&](const Point& point) {
        return std::abs(std::log(static_cast<double>(point.bytes) / static_cast<double>(bytes)));
    };
    return std::ranges::min(points, {}, distance).seconds_per_read;
}

Presence presence_at(double cost) {
    if (cost < 0.35) {
        return Presence::cached;
    }
    return cost > 0.65 ? Presence::absent : Presence::unclear;
}

} // namespace

std::vector<std::size_t> table_sizes(std::size_t least, std::size_t most, int per_doubling) {
    std::vector<std::size_t> sizes;
    for (int step = 0;; ++step) {
        const double exact = static_cast<double>(least) * std::exp2(1.0 * step / per_doubling);
        const std::size_t bytes = round_up(static_cast<std::size_t>(exact), line_words * 4);
        if (bytes > most) {
            return sizes;
        }
        sizes.push_back(bytes);
    }
}

std::vector<CacheLevel> find_levels(std::span<const Point> points) {
    const std::vector<Point> smooth = smoothed(points);
    std::vector<CacheLevel> levels;
    for (const auto& [bytes, cost] : smooth) {
        const double plateau = cost_near(smooth, bytes / 2);
        if (bytes / 2 < smooth.front().bytes || cost > plateau * flat_ratio ||
            cost_near(smooth, bytes * 3) < cost * step_ratio) {
            continue;
        }
        // Every size in the last stretch of a level passes, and the largest stands for it.
        if (levels.empty() || plateau >= levels.back().seconds_per_read * step_ratio) {
            levels.push_back({bytes, plateau});
        }
        levels.back().bytes = bytes;
    }
    if (!levels.empty() && levels.back().bytes * 2 > points.back().bytes) {
        levels.pop_back(); // Too little follows it to tell a step from a disturbance.
    }
    return levels;
}

std::optional<std::size_t> last_cache_bytes(std::span<const Point> points) {
    const std::vector<CacheLevel> levels = find_levels(points);
    if (levels.empty() || points.back().bytes < conclusive_bytes) {
        return std::nullopt;
    }
    // At eight times the last cache nearly every read misses, so the cost cannot double again.
    const std::vector<Point> smooth = smoothed(points);
    const std::size_t bytes = levels.back().bytes;
    return smooth.back().seconds_per_read < 2 * cost_near(smooth, bytes * 8) ? std::optional(bytes)
                                                                             : std::nullopt;
}

Eviction plan_eviction(const CostCurve& latency) {
    constexpr std::size_t most = std::size_t{1} << 20; // More might empty the next cache too.
    Eviction eviction{
        latency.levels.empty() ? most : std::clamp(4 * latency.levels[0].bytes, most / 8, most)};
    if (!latency.points.empty() && latency.points.back().bytes >= 4 * eviction.bytes) {
        const std::vector<Point> smooth = smoothed(latency.points);
        eviction.most_miss_seconds =
            1.5 * (cost_near(smooth, 4 * eviction.bytes) - smooth.front().seconds_per_read);
    }
    return eviction;
}

void read_misses(const PairTimings& timings, MissMap& map) {
    if (timings.hit.empty() || timings.miss.empty() ||
        std::ranges::any_of(timings.near, &std::vector<double>::empty)) {
        return;
    }
    // Disturbances only ever add time, so the quicker samples are the truer ones.
    const auto typical = [](const std::vector<double>& samples) { return quantile(samples, 0.25); };
    const auto spread = [](const std::vector<double>& samples) {
        return quantile(samples, 0.5) - quantile(samples, 0.1);
    };
    const double hit = typical(timings.hit);
    const double penalty = typical(timings.miss) - hit;
    const double noise = std::max(0.02 * hit, 2 * (spread(timings.hit) + spread(timings.miss)));
    if (penalty <= noise || penalty > timings.most_miss_seconds) {
        return;
    }
    map.miss_seconds = penalty;
    for (std::size_t i = 0; i < timings.near.size(); ++i) {
        const double cost = (typical(timings.near[i]) - hit) / penalty;
        map.texels.push_back({i % timings.columns, i / timings.columns, cost, presence_at(cost)});
    }
    const auto count = [&](Presence presence) {
        return std::ranges::count(map.texels, presence, &MissMap::Texel::presence);
    };
    // With none absent, what came in may reach beyond the map.
    if (count(Presence::unclear) == 0 && count(Presence::absent) > 0 &&
        map.texels.at(MissMap::missed_x).presence == Presence::cached) {
        map.bytes = count(Presence::cached) * texel_bytes;
    }
}

} // namespace texeldb::detail
