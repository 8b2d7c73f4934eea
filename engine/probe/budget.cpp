#include "probe/budget.hpp"

#include "base/stopwatch.hpp"
#include "device/disk_cache.hpp"
#include "probe/inference.hpp"
#include "probe/timed_kernel.hpp"

#include <texeldb/error.hpp>

#include <cstdlib>
#include <mutex>

namespace texeldb::detail {
namespace {

constexpr std::string_view topic = "caches";
constexpr std::string_view key = "budget";

constexpr std::size_t least_estimated_bytes = std::size_t{256} << 10;
constexpr double quick_launch_seconds = 0.0003;
/// No size is begun after this, which leaves time to finish the one in hand.
constexpr double allowed_seconds = 0.065;
/// A device that reads more slowly could not fill a large cache in the time allowed.
constexpr double slowest_seconds_per_read = 1e-8;

/// Pages that were never written may all be one page of zeros, which always hits.
void fill(Stream& stream, const Buffer& buffer, std::size_t from, std::size_t to) {
    stream.fill(buffer, from, to - from, 0x3F);
    stream.drain();
}

bool is_quick_enough(const Device& device, RateMeter& meter) {
    constexpr std::size_t bytes = 4096;
    const Buffer table = device.make_buffer(bytes);
    fill(meter.stream(), table, 0, bytes);
    return meter.seconds_per_read(table, bytes) < slowest_seconds_per_read;
}

std::optional<std::size_t> estimate(const Device& device) {
    RateMeter meter(device, StoragePlan{}, quick_launch_seconds);
    if (!is_quick_enough(device, meter)) {
        return std::nullopt;
    }
    const Stopwatch watch; // Only now, since some drivers compile at the first launch.
    const Buffer table = device.make_buffer(conclusive_bytes);
    std::vector<CostCurve::Point> points;
    for (const std::size_t bytes : table_sizes(least_estimated_bytes, conclusive_bytes, 4)) {
        if (watch.seconds() > allowed_seconds) {
            break;
        }
        fill(meter.stream(), table, points.empty() ? 0 : points.back().bytes, bytes);
        points.push_back({bytes, meter.seconds_per_read(table, bytes)});
    }
    return last_cache_bytes(points);
}

} // namespace

std::size_t cache_budget(const Device& device) {
    // Two threads that measured at once would each find a smaller cache, and that would be kept.
    static std::mutex measuring;
    const std::scoped_lock lock(measuring);
    if (const auto stored = disk_cache::load(device.info(), topic, key)) {
        return std::strtoull(stored->c_str(), nullptr, 10);
    }
    try {
        const std::size_t bytes = estimate(device).value_or(usual_cache_bytes);
        remember_cache_budget(device.info(), bytes);
        return bytes;
    } catch (const Error&) {
        return usual_cache_bytes; // Perhaps memory is short just now, so it is not remembered.
    }
}

void remember_cache_budget(const DeviceInfo& device, std::size_t bytes) {
    disk_cache::store(device, topic, key, std::to_string(bytes));
}

} // namespace texeldb::detail
