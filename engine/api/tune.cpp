#include "base/fail.hpp"
#include "device/discover.hpp"
#include "probe/timing.hpp"
#include "tune/sample_queries.hpp"
#include "tune/winners.hpp"

#include <algorithm>

namespace texeldb {
namespace {

using namespace detail;

constexpr std::size_t checked_queries = 4096;
/// A candidate must be this much faster to win, so that noise decides nothing.
constexpr double margin = 1.02;

/// One table's share of the work.
struct Load {
    Table table;
    std::vector<DeviceColumn> queries{};
    std::vector<Column> checked{};
    Result expected{};
};

/// The best of three timings, each of enough launches to take a while.
double seconds_per_launch(Stream& stream, const std::function<void()>& launch) {
    const auto seconds_for = [&](std::size_t launches) {
        return seconds_to_finish(stream, [&] {
            for (std::size_t i = 0; i < launches; ++i) {
                launch();
            }
        });
    };
    seconds_for(1);
    std::size_t launches = 1;
    while (seconds_for(launches) < 0.005) {
        launches *= 2;
    }
    return std::min({seconds_for(launches), seconds_for(launches), seconds_for(launches)}) /
           static_cast<double>(launches);
}

/// Turns one knob at a time, keeping each setting that is faster.
class Tuner {
public:
    Tuner(const Pack& pack, const TuneOptions& options)
        : pack_(pack), options_(options), untuned_(pack, {.queue = options.queue,
                                                          .device = options.device,
                                                          .use_tuned = false,
                                                          .log = [](std::string_view) {}}) {
        if (untuned_.device().kind == DeviceKind::host) {
            fail(ErrorKind::device, "there is nothing to tune on the host; {}",
                 untuned_.describe());
        }
        device_ = open_device(untuned_.queue(), options.device).device;
        stream_ = device_->shared_stream();
        report_.device = untuned_.device();
        const Database host(pack, {.device = "host"});
        for (const Table& table : pack.tables()) {
            add_load(host.table(table.name()));
        }
    }

    TuneReport run() && {
        try_candidate({.storage = untuned_.storage()});
        for (const Knob& knob : knobs()) {
            if (!applies(knob)) {
                continue;
            }
            const Candidate start = best().candidate;
            for (const std::size_t value : knob.values) {
                Candidate candidate = start;
                knob.set(candidate, value);
                if (value != knob.get(start)) {
                    try_candidate(candidate);
                }
            }
        }
        if (!best().rejected.empty()) {
            fail(ErrorKind::device, "no candidate works on {}: {}", report_.device.name,
                 best().rejected);
        }
        store_winner(report_.device, pack_.tables(), best().candidate);
        const auto stored = load_winner(report_.device, pack_.tables());
        report_.stored = stored && to_string(*stored) == to_string(best().candidate);
        return std::move(report_);
    }

private:
    [[nodiscard]] const Trial& best() const { return report_.trials[report_.winner]; }

    [[nodiscard]] bool applies(const Knob& knob) const {
        if (knob.name == "image_width") {
            return best().candidate.storage == Storage::image;
        }
        if (knob.name == "grid_layout") {
            return std::ranges::any_of(pack_.tables(), [](const Table& table) {
                return table.definition().axes.size() > 1;
            });
        }
        return !knob.only_batches || !options_.prepare_launch;
    }

    void add_load(const OpenTable& on_host) {
        Load load{on_host.table()};
        if (load.table.definition().precision == Precision::f64 && !report_.device.fp64) {
            return; // The host answers for it whatever is chosen.
        }
        load.checked = sample_queries(load.table, checked_queries);
        load.expected = on_host.lookup(load.checked);
        std::size_t bytes = 16;
        for (const Column& column : load.table.columns()) {
            bytes += column.type().bytes();
        }
        // Enough to fill the device, and all tables' answers in a small part of its memory.
        const std::size_t room =
            report_.device.max_allocation_bytes / 4 / pack_.tables().size() / bytes;
        const std::size_t count = std::min<std::size_t>(
            room, report_.device.compute_units *
                      (report_.device.kind == DeviceKind::cpu ? 1 << 14 : 1 << 16));
        for (const Column& column :
             sample_queries(load.table, options_.prepare_launch ? 0 : count)) {
            load.queries.push_back(untuned_.upload(column));
        }
        loads_.push_back(std::move(load));
    }

    double batch_rate(const Database& db) const {
        double lookups = 0;
        double seconds = 0;
        for (const Load& load : loads_) {
            const OpenTable table = db.table(load.table.name());
            DeviceResult result;
            seconds +=
                seconds_per_launch(*stream_, [&] { table.lookup_into(result, load.queries); });
            lookups += static_cast<double>(result.size());
        }
        return seconds > 0 ? lookups / seconds : 0;
    }

    [[nodiscard]] Trial measure(const Candidate& candidate) const {
        try {
            const Database db(pack_, {.queue = untuned_.queue(),
                                      .storage = candidate.storage,
                                      .device = options_.device,
                                      .image_width = candidate.image_width,
                                      .tuning = candidate.tuning,
                                      .use_tuned = false,
                                      .log = [](std::string_view) {}});
            for (const Load& load : loads_) {
                const Result answers = db.table(load.table.name()).lookup(load.checked);
                if (std::string wrong = first_difference(load.table, answers, load.expected);
                    !wrong.empty()) {
                    return {candidate, 0, std::move(wrong)};
                }
            }
            return {candidate, options_.prepare_launch
                                   ? 1 / seconds_per_launch(*stream_, options_.prepare_launch(db))
                                   : batch_rate(db)};
        } catch (const Error& error) {
            return {candidate, 0, error.what()};
        }
    }

    void try_candidate(const Candidate& candidate) {
        const Trial& trial = report_.trials.emplace_back(measure(candidate));
        if (trial.per_second > best().per_second * margin) {
            report_.winner = report_.trials.size() - 1;
        }
        if (options_.on_trial) {
            options_.on_trial(trial);
        }
    }

    const Pack& pack_;
    const TuneOptions& options_;
    Database untuned_;
    std::shared_ptr<const Device> device_;
    std::unique_ptr<Stream> stream_; ///< On the queue of every candidate.
    std::vector<Load> loads_;
    TuneReport report_;
};

} // namespace

TuneReport tune(const Pack& pack, const TuneOptions& options) { return Tuner(pack, options).run(); }

} // namespace texeldb
