#include "tune/storage_choice.hpp"

#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "device/disk_cache.hpp"
#include "probe/stages.hpp"
#include "probe/timing.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace texeldb::detail {
namespace {

/// Larger tables miss every cache alike.
constexpr std::size_t most_measured_texels = (std::size_t{96} << 20) / texel_bytes;
/// Smaller tables may fit a first-level cache, which a batch's queries and answers never do.
constexpr std::size_t least_paced_texels = (std::size_t{4} << 20) / texel_bytes;
/// An image can lead a buffer by a few percent on bare fetches, and yet trail it on real lookups.
constexpr double stand_in_margin = 1.15;

double measure(const Device& device, StoragePlan plan, const TexelRow& row) {
    plan.texels = row.texels();
    const TexelStore store(device, plan, row);
    const auto kernel =
        device.build(kernel_file("accessors/common.cl") + plan.source(device.info().backend) +
                         kernel_file("probe/fetch_rate.cl"),
                     "texeldb_fetch_rate");
    const std::size_t group = std::min<std::size_t>(128, kernel->most_work_items());
    const std::size_t items = group * device.info().compute_units * (device.is_gpu() ? 16 : 2);
    const Buffer sums = device.make_buffer(items * sizeof(std::uint32_t));
    const auto stream = device.own_stream();
    const auto seconds_for = [&](std::uint32_t rounds) {
        return seconds_to_finish(*stream, [&] {
            stream->launch(
                *kernel, items, group,
                {{store.memory(), static_cast<std::uint32_t>(plan.texels), rounds, sums}});
        });
    };
    seconds_for(1); // Some drivers compile at the first launch.
    std::uint32_t rounds = 2;
    while (seconds_for(rounds) < 0.001 && rounds < 1U << 20) {
        rounds *= 2;
    }
    // Launching and waiting take time too, which would favour a storage that got more rounds.
    const double idle = best_within(0.001, [&] { return seconds_for(0); });
    const double busy = best_within(0.025, [&] { return seconds_for(rounds); });
    return 2.0 * rounds * static_cast<double>(items) / std::max(busy - idle, busy / 2);
}

/// Remembers rates by the size of the tables, to the nearest power of two.
class Rates {
public:
    Rates(const Device& device, std::size_t texels)
        : device_(device), texels_(std::min(texels, most_measured_texels)) {}

    /// 0 if the storage does not work here.
    double of(const StoragePlan& plan) {
        return kept_rate(device_, plan, std::to_string(std::bit_width(texels_)), [&] {
            if (row_.texels() == 0) {
                row_ = probe_texels(texels_);
            }
            return measure(device_, plan, row_);
        });
    }

private:
    const Device& device_;
    std::size_t texels_;
    TexelRow row_;
};

} // namespace

double kept_rate(const Device& device, const StoragePlan& plan, const std::string& subject,
                 const std::function<double()>& measure) {
    const std::string key =
        fmt::format("{} {} {} {}", to_string(plan.storage), plan.as_floats, plan.width, subject);
    if (const auto stored = disk_cache::load(device.info(), "rates", key)) {
        return static_cast<double>(std::strtoull(stored->c_str(), nullptr, 10));
    }
    try {
        const double rate = measure();
        disk_cache::store(device.info(), "rates", key, fmt::format("{:.0f}", rate));
        return rate;
    } catch (const Error&) {
        return 0;
    }
}

StorageChoice choose_storage(const Device& device, std::size_t texels, bool as_floats,
                             std::size_t image_width) {
    StorageChoice choice;
    for (const Storage storage : all_storages) {
        const StoragePlan plan =
            StoragePlan::make(storage, texels, as_floats, image_width, device.info());
        // If not even a buffer fits, trying it gives the error.
        if (storage == Storage::buffer || plan.obstacle(device.info()).empty()) {
            choice.plans.push_back(plan);
        }
    }
    if (choice.plans.size() == 1) {
        choice.reason = "the only one that fits";
        return choice;
    }
    Rates rates(device, texels);
    std::size_t best = 0;
    for (std::size_t i = 0; i < choice.plans.size(); ++i) {
        if (const double rate = rates.of(choice.plans[i]);
            rate > choice.fetches_per_second * stand_in_margin) {
            choice.fetches_per_second = rate;
            best = i;
        }
    }
    std::rotate(choice.plans.begin(), choice.plans.begin() + best, choice.plans.begin() + best + 1);
    choice.reason = "chosen by measurement";
    if (texels < least_paced_texels) {
        const double paced =
            Rates(device, least_paced_texels).of({.may_restrict = choice.plans[0].may_restrict});
        choice.fetches_per_second = std::min(choice.fetches_per_second, paced);
    }
    return choice;
}

} // namespace texeldb::detail
