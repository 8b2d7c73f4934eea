#include "probe/inference.hpp"
#include "probe/stages.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace texeldb::detail {
namespace {

constexpr std::size_t map_columns = 32;
constexpr std::size_t map_rows = 8;
constexpr std::size_t map_passes = 7;
constexpr double sample_seconds = 0.001;

/// One miss is too brief to time against the eviction before it, so the same miss is repeated in
/// every tile of this size. It is a multiple of any likely cache line or block of texels.
constexpr std::size_t tile_width = 128;
constexpr std::size_t tile_height = 16;
constexpr std::size_t most_sites = 256; ///< As in the kernel.

/// The texels to miss at, shuffled so that no prefetcher can follow.
std::vector<std::uint32_t> sites_of(const MissTarget& target) {
    std::vector<std::uint32_t> sites;
    for (std::size_t y = 0; y < target.height; y += tile_height) {
        for (std::size_t x = 0; x + tile_width <= target.width; x += tile_width) {
            sites.push_back(static_cast<std::uint32_t>(y * target.width + x + MissMap::missed_x));
        }
    }
    std::ranges::shuffle(sites, std::minstd_rand());
    sites.resize(std::min(sites.size(), most_sites));
    return sites;
}

TexelStore make_store(const Device& device, const MissTarget& target, std::size_t texels) {
    const TexelRow row = probe_texels(texels);
    return {device,
            StoragePlan::make(target.storage, row.texels(), true, target.width, device.info()),
            row};
}

/// Times a miss together with the read that follows it.
class PairMeter {
public:
    PairMeter(const Device& device, const MissTarget& target, std::size_t evicting_bytes)
        : table_(make_store(device, target, target.width * target.height)),
          // Of the same storage, since images may have a cache of their own.
          other_(make_store(device, target, evicting_bytes / texel_bytes)),
          sites_(sites_of(target)),
          device_sites_(device.make_constants(std::as_bytes(std::span(sites_)))),
          kernel_(device, table_.plan(), "pairs", TimedKernel::Spread::one_group) {
        aim(0);
        // The least of several, since some drivers compile at the first launch.
        const double once = std::min({time(), time(), time()});
        launches_ = static_cast<std::size_t>(std::ceil(sample_seconds / once));
    }

    /// `second` is the texel read after the first tile's miss, counted along the rows.
    double seconds_per_pair(std::size_t second) {
        aim(static_cast<std::int32_t>(second) - static_cast<std::int32_t>(MissMap::missed_x));
        return time() / static_cast<double>(launches_ * sites_.size());
    }

private:
    double time() { return kernel_.time(static_cast<std::uint32_t>(sites_.size()), launches_); }

    void aim(std::int32_t offset) {
        kernel_.set({table_.memory(), other_.memory(),
                     static_cast<std::uint32_t>(other_.plan().texels), device_sites_,
                     static_cast<std::uint32_t>(offset)});
    }

    TexelStore table_;
    TexelStore other_;
    std::vector<std::uint32_t> sites_;
    Buffer device_sites_;
    TimedKernel kernel_;
    std::size_t launches_ = 1;
};

} // namespace

MissMap map_misses(const Device& device, const MissTarget& target, const CostCurve& latency,
                   const Proceed& proceed) {
    const Eviction eviction = plan_eviction(latency);
    PairMeter meter(device, target, eviction.bytes);
    PairTimings timings{map_columns, eviction.most_miss_seconds};
    timings.near.resize(map_columns * std::min(map_rows, target.height));

    const std::size_t steps = map_passes * timings.near.size();
    for (std::size_t step = 0; step < steps && proceed(1.0 * step / steps); ++step) {
        const std::size_t cell = step % timings.near.size();
        if (cell % 8 == 0) { // The yardsticks are taken throughout, to share any drift.
            timings.hit.push_back(meter.seconds_per_pair(MissMap::missed_x));
            timings.miss.push_back(meter.seconds_per_pair(MissMap::missed_x + tile_width / 2));
        }
        timings.near[cell].push_back(
            meter.seconds_per_pair(cell / map_columns * target.width + cell % map_columns));
    }
    MissMap map{target.storage, target.width, target.height};
    read_misses(timings, map);
    return map;
}

} // namespace texeldb::detail
