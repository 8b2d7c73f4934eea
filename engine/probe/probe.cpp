#include "base/fail.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "device/discover.hpp"
#include "probe/budget.hpp"
#include "probe/inference.hpp"
#include "probe/stages.hpp"

#include <texeldb/probe.hpp>

#include <algorithm>

namespace texeldb {
namespace {

using namespace detail;

constexpr std::size_t least_table_bytes = std::size_t{64} << 10;
constexpr std::size_t most_table_bytes = std::size_t{2} << 30;

constexpr std::array miss_targets{MissTarget{Storage::image, 7000, 1},
                                  MissTarget{Storage::image, 2048, 256},
                                  MissTarget{Storage::buffer, 32768, 1}};

std::shared_ptr<const Device> device_to_probe(const ProbeOptions& options) {
    const OpenedDevice opened = open_device(options.queue, options.device);
    if (!opened.device) {
        fail(ErrorKind::device,
             "the probe needs an OpenCL device or a CUDA card, but the choice fell on the host "
             "({}); "
             "'texeldb devices' lists what there is",
             opened.reason);
    }
    return opened.device;
}

class Prober {
public:
    explicit Prober(const ProbeOptions& options)
        : options_(options), device_(device_to_probe(options)), report_{device_->info()} {}

    ProbeReport run() {
        for (const Storage storage : all_storages) {
            stage("reads from the " + to_string(storage), [&](const Proceed& proceed) {
                report_.curves.push_back(measure_curves(*device_, largest_store(storage), proceed));
            });
        }
        if (report_.curves.empty()) {
            fail(ErrorKind::device, "nothing could be measured on {}: {}", device_->info().name,
                 join(report_.notes, "; "));
        }
        const StorageCurves& first = report_.curves.front();
        for (const MissTarget& target : miss_targets) {
            stage(fmt::format("misses in a {} x {} {}", target.width, target.height,
                              to_string(target.storage)),
                  [&](const Proceed& proceed) {
                      report_.misses.push_back(
                          map_misses(*device_, target, first.latency, proceed));
                  });
        }
        report_.cache_bytes = last_cache_bytes(first.throughput.points);
        if (report_.cache_bytes) {
            remember_cache_budget(device_->info(), *report_.cache_bytes);
        }
        return report_;
    }

private:
    static constexpr std::size_t stages = all_storages.size() + miss_targets.size();

    /// Gives the work its share of the time that is left. One that fails leaves a note.
    void stage(const std::string& task, const std::function<void(const Proceed&)>& work) {
        const auto before = static_cast<double>(stages_begun_++);
        const double now = watch_.seconds();
        const double deadline = now + (options_.time_limit.count() - now) / (stages - before);
        const Proceed proceed = [&](double fraction) {
            if (options_.progress && !options_.progress(task, (before + fraction) / stages)) {
                fail(ErrorKind::cancelled, "the probe was cancelled");
            }
            const bool in_time = watch_.seconds() < deadline;
            if (!in_time) {
                report_.notes.push_back(
                    fmt::format("{}: out of time after {:.0f}%", task, 100 * fraction));
            }
            return in_time;
        };
        try {
            if (proceed(0)) {
                work(proceed);
            }
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::cancelled) {
                throw;
            }
            report_.notes.push_back(fmt::format("{}: {}", task, error.what()));
        }
    }

    [[nodiscard]] TexelStore largest_store(Storage storage) const {
        const DeviceInfo& info = device_->info();
        const auto plan_for = [&](std::size_t bytes) {
            return StoragePlan::make(storage, bytes / texel_bytes, true, 0, info);
        };
        std::size_t bytes =
            std::min<std::uint64_t>(options_.largest_table_bytes, info.memory_bytes / 4);
        while (bytes > least_table_bytes && !plan_for(bytes).obstacle(info).empty()) {
            bytes /= 2;
        }
        const TexelRow row = probe_texels(bytes / texel_bytes);
        return {*device_, plan_for(row.bytes()), row};
    }

    const ProbeOptions& options_;
    Stopwatch watch_;
    std::shared_ptr<const Device> device_;
    ProbeReport report_;
    std::size_t stages_begun_ = 0;
};

} // namespace

ProbeReport probe(const ProbeOptions& options) {
    if (options.largest_table_bytes < least_table_bytes ||
        options.largest_table_bytes > most_table_bytes) {
        fail(ErrorKind::usage, "the probe's largest table must be from {} to {} bytes, not {}",
             least_table_bytes, most_table_bytes, options.largest_table_bytes);
    }
    if (!(options.time_limit.count() > 0)) {
        fail(ErrorKind::usage, "the probe's time limit must be above zero, not {} seconds",
             options.time_limit.count());
    }
    return Prober(options).run();
}

} // namespace texeldb
