// An application's kernel in each language and with each kind of header, side by side.

#include "base/fail.hpp"
#include "harness/report.hpp"
#include "languages/job.hpp"
#include "program.hpp"

#include <iostream>

namespace texeldb::bench {
namespace {

constexpr const char* languages_usage =
    "Usage: texeldb-bench-languages [sampler | key | trilinear | opencl | cuda | vulkan]...\n"
    "           [--device DEVICE] [--storage STORAGE] [--scale FRACTION] [--json]\n\n"
    "Times an application's kernel on an open database, and then on specialised and portable\n"
    "headers in each language. It runs the workloads and languages that are named, or else all.\n"
    "CUDA needs nvcc on PATH, and Vulkan glslangValidator. The flags are texeldb-bench's.\n";

using Names = std::vector<std::string>;

bool is_among(const std::string& name, const Names& names) {
    return std::ranges::find(names, name) != names.end();
}

/// Those of `known` that are named, or all if none is.
Names chosen_of(const Names& known, const Names& named) {
    Names chosen;
    std::ranges::copy_if(known, std::back_inserter(chosen),
                         [&](const std::string& name) { return is_among(name, named); });
    return chosen.empty() ? known : chosen;
}

void enter_headers(Race& race, const Job& job, const Session& session, const std::string& language,
                   bool texture) {
    for (const bool portable : {false, true}) {
        race.enter_yardstick(language.c_str(), [&](Record& record) {
            record.storage = texture ? "texture" : "buffer";
            record.variant = portable ? "portable" : "specialised";
            return language == "opencl" ? opencl_job(job, session, portable)
                   : language == "cuda" ? cuda_job(job, portable, texture)
                                        : vulkan_job(job, portable, record);
        });
    }
}

std::string ratio_of(const Record& record, const Record& yardstick) {
    return yardstick.status == Status::checked
               ? fmt::format("{:.3f}", record.per_second() / yardstick.per_second())
               : "";
}

/// The first record is of an open database, and each portable one follows its specialised one.
Names lines_of(const std::vector<Record>& records) {
    constexpr auto line = "{:<9}{:<13}{:<20}{:>10}{:>8}{:>13}{:>16}  {}";
    const Record& first = records.front();
    Names lines{fmt::format("{}: {} lookups a launch in {} rows, on {}", first.workload,
                            first.lookups, first.rows, first.device),
                fmt::format(line, "language", "header", "storage", "billion/s", "spread",
                            "to the first", "to specialised", "")};
    for (std::size_t i = 0; i < records.size(); ++i) {
        const Record& record = records[i];
        if (record.status != Status::checked) {
            continue;
        }
        const bool open = record.contender == "texeldb";
        lines.push_back(fmt::format(
            line, open ? "opencl" : record.contender, record.variant,
            record.storage == "auto" ? "auto: " + record.chosen_storage : record.storage,
            fmt::format("{:.4g}", record.per_second() / 1e9),
            fmt::format("{:.1f}%", 100 * record.spread()), ratio_of(record, first),
            record.variant == "portable" ? ratio_of(record, records[i - 1]) : "",
            record.device == first.device ? "" : "on " + record.device));
    }
    return lines;
}

WorkloadResults race_languages(const Setup& setup, const Names& languages) {
    const Job job = make_job(setup);
    Record common = setup.blank_record();
    common.variant = "database";
    common.rows = job.pack.tables().front().rows();
    common.lookups = job.items * job.lookups_per_item;
    common.tolerance = job.reference.tolerance;

    Race race(setup, common);
    race.enter_texeldb(job.pack, "", [&](const Database& db, Record&) {
        return opencl_job(job, setup.session, db);
    });
    for (const std::string& language : languages) {
        enter_headers(race, job, setup.session, language, false);
        if (language == "cuda") {
            enter_headers(race, job, setup.session, language, true);
        }
    }
    WorkloadResults outcome = race.run();
    outcome.lines = lines_of(outcome.records);
    return outcome;
}

bool run_languages(const Settings& settings) {
    const Names workloads{"sampler", "key", "trilinear"};
    const Names languages{"opencl", "cuda", "vulkan"};
    for (const std::string& name : settings.workloads) {
        if (!is_among(name, workloads) && !is_among(name, languages)) {
            detail::fail(ErrorKind::usage, "'{}' is no workload or language; see --help", name);
        }
    }
    if (!settings.pack.empty() || settings.contenders != Settings{}.contenders) {
        detail::fail(ErrorKind::usage, "--pack and --only belong to texeldb-bench; see --help");
    }
    const DeviceInfo device = chosen_device(settings, std::cerr);
    const double scale = settings.scale.value_or(device.kind == DeviceKind::cpu ? 1.0 / 64 : 1);
    std::optional<JsonArray> json;
    if (settings.json) {
        json.emplace(std::cout);
    }

    bool passed = true;
    for (const std::string& workload : chosen_of(workloads, settings.workloads)) {
        const Session session(device);
        const Stopwatch stopwatch;
        const WorkloadResults outcome = race_languages({session, settings, workload, scale},
                                                       chosen_of(languages, settings.workloads));
        (json ? std::cerr : std::cout) << format_table(outcome, stopwatch.seconds()) << std::flush;
        if (json) {
            json->append(outcome);
        }
        passed = passed && outcome.passed();
    }
    return passed;
}

} // namespace
} // namespace texeldb::bench

int main(int argc, char** argv) try {
    using namespace texeldb::bench;
    const Settings settings = parse_settings({argv + 1, argv + argc});
    if (settings.help) {
        std::cout << languages_usage;
        return 0;
    }
    return run_languages(settings) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << "texeldb-bench-languages: " << error.what() << '\n';
    return 1;
}
