#include "probe/inference.hpp"
#include "probe/stages.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

constexpr std::size_t least_bytes = 4096;
constexpr int sizes_per_doubling = 6;
constexpr double curve_launch_seconds = 0.001;
/// Whole passes rather than repeats of each size, so that a disturbance spoils no size for good.
constexpr std::size_t passes = 3;

/// Times a chain of reads that wait for one another.
class LatencyMeter {
public:
    LatencyMeter(const Device& device, const StoragePlan& plan)
        : kernel_(device, plan, "latency", TimedKernel::Spread::one_group) {}

    double seconds_per_read(const Buffer& table, std::size_t bytes) {
        // No private cache holds more, and a `RateMeter` has filled the shared ones.
        constexpr std::size_t most_warmed_bytes = std::size_t{1} << 20;
        kernel_.set({table, static_cast<std::uint32_t>(bytes / texel_bytes),
                     static_cast<std::uint32_t>(std::min(bytes, most_warmed_bytes) / texel_bytes)});
        const double overhead = std::min(kernel_.time(0), kernel_.time(0));
        // The chain outlasts the rest of the launch, so that taking that off leaves little error.
        const double wanted = std::max(curve_launch_seconds, 4 * overhead);
        rounds_ = kernel_.rounds_for(wanted, rounds_);
        const double seconds = std::min(kernel_.time(rounds_), kernel_.time(rounds_));
        return (seconds > 2 * overhead ? seconds - overhead : seconds) / rounds_;
    }

private:
    TimedKernel kernel_;
    std::uint32_t rounds_ = 1024;
};

void keep_best(CostCurve& curve, std::size_t index, const CostCurve::Point& point) {
    if (index == curve.points.size()) {
        curve.points.push_back(point);
    }
    double& best = curve.points[index].seconds_per_read;
    best = std::min(best, point.seconds_per_read);
}

} // namespace

TexelRow probe_texels(std::size_t texels) {
    TexelRow row;
    std::uint32_t state = 1;
    std::ranges::generate(row.add(texels * texel_words).words, [&] {
        state = state * 747796405U + 2891336453U;
        return 0x20000000U + (state >> 2);
    });
    return row;
}

StorageCurves measure_curves(const Device& device, const TexelStore& store,
                             const Proceed& proceed) {
    RateMeter rate(device, store.plan(), curve_launch_seconds);
    LatencyMeter latency(device, store.plan());
    const std::vector<std::size_t> sizes =
        table_sizes(least_bytes, store.plan().texels * texel_bytes, sizes_per_doubling);

    StorageCurves curves{store.plan().storage};
    const std::size_t steps = passes * sizes.size();
    for (std::size_t step = 0; step < steps && proceed(1.0 * step / steps); ++step) {
        const std::size_t index = step % sizes.size();
        const std::size_t bytes = sizes[index];
        keep_best(curves.throughput, index, {bytes, rate.seconds_per_read(store.memory(), bytes)});
        keep_best(curves.latency, index, {bytes, latency.seconds_per_read(store.memory(), bytes)});
    }
    curves.throughput.levels = find_levels(curves.throughput.points);
    curves.latency.levels = find_levels(curves.latency.points);
    return curves;
}

} // namespace texeldb::detail
