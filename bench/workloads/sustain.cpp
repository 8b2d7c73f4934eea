// The sampler's job again and again, with the sums of every one checked.

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "harness/process.hpp"
#include "harness/timeline.hpp"
#include "workloads/sampler_job.hpp"
#include "workloads/workloads.hpp"

#include <atomic>
#include <future>

namespace texeldb::bench {
namespace {

/// Jobs are pooled into about this many samples, so that the samples are not what grows.
constexpr std::size_t most_samples = 240;
constexpr double loaded_share = 1.0 / 6;

/// Returns the seconds that it took, without the check.
double do_job(Contender& sampler, std::uint64_t& checksum) {
    const Stopwatch stopwatch;
    for (std::size_t round = 0; round < Race::rounds; ++round) {
        sampler.run();
    }
    sampler.wait();
    const double seconds = stopwatch.seconds();
    checksum = sampler.verify();
    return seconds;
}

/// While it lives, a thread on every core churns memory, and the same job runs in another context.
class Load {
public:
    Load(const Setup& setup, const Pack& pack) : session_(setup.session.device()) {
        const Setup own{session_, setup.settings, setup.workload, setup.scale};
        rival_ = texeldb_sampler(own, own.open(pack, setup.settings.configurations[0]));
        rival_->warm_up();
        threads_.push_back(std::async(std::launch::async, [this] {
            for (std::uint64_t checksum = 0; !stopped_;) {
                do_job(*rival_, checksum);
            }
        }));
        for (std::size_t core = 0; core < detail::core_count(); ++core) {
            const auto words = generate(words_per_thread, mix);
            threads_.push_back(std::async(std::launch::async, [this, words] {
                while (!stopped_) {
                    std::ranges::transform(words, words.begin(), mix);
                }
            }));
        }
    }
    ~Load() { stopped_ = true; }
    Load(const Load&) = delete;
    Load& operator=(const Load&) = delete;

    /// Throws if the competing job failed or gave a wrong answer.
    void finish() {
        stopped_ = true;
        threads_.front().get();
    }

private:
    static constexpr std::size_t words_per_thread = std::size_t{1} << 20;

    Session session_;
    std::unique_ptr<Contender> rival_;
    std::atomic<bool> stopped_ = false;
    std::vector<std::future<void>> threads_;
};

Record run_phase(Record record, const char* name, Contender& sampler, double seconds) {
    record.variant = name;
    const PageMergingPause pause;
    do_job(sampler, record.checksum); // Lets clocks and the driver's own memory settle.
    const Stopwatch phase;
    do {
        const Stopwatch window;
        double busy = 0;
        std::uint64_t lookups = 0;
        do {
            busy += do_job(sampler, record.checksum);
            lookups += record.lookups;
        } while (window.seconds() < seconds / most_samples);
        record.seconds += busy;
        record.rates.push_back(static_cast<double>(lookups) / busy);
        record.samples.push_back({phase.seconds(), record.rates.back(), resident_bytes()});
    } while (phase.seconds() < seconds || record.samples.size() < 2);
    std::ranges::sort(record.rates);
    record.status = Status::checked;
    judge_timeline(record);
    return record;
}

void write_plot(const std::filesystem::path& path, WorkloadResults& results) {
    const std::string svg = plot_timelines(results.records);
    try {
        detail::os::replace_file(path, std::as_bytes(std::span(svg)));
    } catch (const Error& error) {
        Record failure = results.records.front(); // The measurements are still worth printing.
        failure.variant = "plot";
        failure.samples.clear();
        failure.warnings.clear();
        failure.fail(error.what());
        results.records.push_back(failure);
    }
}

} // namespace

WorkloadResults sustain(const Setup& setup) {
    const Settings& settings = setup.settings;
    if (settings.configurations.size() != 1) {
        detail::fail(ErrorKind::usage, "sustain runs one configuration; give --tuning once");
    }
    const Pack pack({generated_table(setup)});
    const Database database = setup.open(pack, settings.configurations[0]);
    const auto sampler = texeldb_sampler(setup, database);
    sampler->warm_up();

    const SamplerJob job = SamplerJob::at_scale(setup.scale);
    Record common = setup.blank_record();
    common.contender = "texeldb";
    common.storage = to_string(settings.configurations[0].storage);
    common.chosen_storage = to_string(database.storage());
    common.tuning = settings.configurations[0].label;
    common.rows = pack.tables().front().rows();
    common.lookups = job.lookups();

    WorkloadResults results{
        .lines = {fmt::format("sustain: jobs of {} launches under {}, each checked exactly",
                              job.launches, common.chosen_storage),
                  fmt::format("{:<8}{:>9}{:>11}{:>8}{:>8}{:>13}{:>11}", "phase", "seconds",
                              "billion/s", "spread", "drift", "resident MB", "growth MB")}};
    results.records.push_back(run_phase(common, "alone", *sampler, settings.seconds));
    Load load(setup, pack);
    results.records.push_back(
        run_phase(common, "loaded", *sampler, settings.seconds * loaded_share));
    load.finish();

    for (const Record& record : results.records) {
        results.lines.push_back(fmt::format(
            "{:<8}{:>9.1f}{:>11.4g}{:>7.1f}%{:>+7.1f}%{:>13.1f}{:>+11.2f}", record.variant,
            record.samples.back().seconds, record.per_second() / 1e9, 100 * record.spread(),
            100 * record.figures.at("drift"), record.samples.back().resident_bytes / 1e6,
            record.figures.at("growth_bytes") / 1e6));
    }
    results.notes.push_back(
        fmt::format("The load is {} busy host threads and the same job in a second context.",
                    detail::core_count()));
    if (!settings.plot.empty()) {
        write_plot(settings.plot, results);
    }
    return results;
}

} // namespace texeldb::bench
