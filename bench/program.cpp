#include "program.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "harness/report.hpp"
#include "workloads/first_answer.hpp"
#include "workloads/workloads.hpp"

#include <algorithm>
#include <ostream>

namespace texeldb::bench {
namespace {

std::vector<Workload> chosen_workloads(const Settings& settings) {
    std::vector<std::string_view> known;
    for (const Workload& workload : all_workloads()) {
        known.push_back(workload.name);
    }
    std::vector<std::string> names = settings.workloads;
    if (names.empty() && settings.pack.empty()) {
        std::vector<Workload> usual = all_workloads();
        std::erase_if(usual, [](const Workload& workload) { return workload.only_if_named; });
        return usual;
    }
    if (names.empty()) {
        names.emplace_back("sampler");
    }
    std::vector<Workload> chosen;
    chosen.reserve(names.size());
    for (const std::string& name : names) {
        chosen.push_back(all_workloads()[detail::index_of_choice(name, known, "workload")]);
    }
    if (!settings.pack.empty() && std::ranges::count(names, "sampler") == 0) {
        detail::fail(ErrorKind::usage, "only sampler runs on a pack: name it, or leave --pack out");
    }
    return chosen;
}

Settings settings_for(const Workload& workload, Settings settings) {
    if (!workload.tries_each_storage && settings.configurations.front().label.empty()) {
        settings.configurations.resize(1);
    }
    return settings;
}

/// A workload that cannot even be set up gives one failed record.
WorkloadResults run_workload(const Workload& workload, const Setup& setup) {
    try {
        return workload.run(setup);
    } catch (const std::exception& error) {
        Record record = setup.blank_record();
        record.contender = "texeldb";
        record.fail(error.what());
        return {.records = {record}};
    }
}

bool run_workloads(const Settings& settings, std::ostream& out, std::ostream& err) {
    const std::vector<Workload> workloads = chosen_workloads(settings);
    const DeviceInfo device = chosen_device(settings, err);
    std::optional<JsonArray> json;
    if (settings.json) {
        json.emplace(out);
    }

    bool all_passed = true;
    std::optional<Session> session;
    for (const Workload& workload : workloads) {
        if (!session) {
            session.emplace(device);
        }
        const double scale =
            settings.scale.value_or(device.kind == DeviceKind::cpu ? workload.cpu_scale : 1);
        const Settings own = settings_for(workload, settings);
        const Stopwatch stopwatch;
        const WorkloadResults results =
            run_workload(workload, {*session, own, workload.name, scale});
        (json ? err : out) << format_table(results, stopwatch.seconds()) << std::flush;
        if (json) {
            json->append(results);
        }
        if (!results.passed()) {
            all_passed = false;
            session.reset(); // A faulting kernel can leave its context unusable.
        }
    }
    return all_passed;
}

} // namespace

DeviceInfo chosen_device(const Settings& settings, std::ostream& err) {
    const DeviceList list = list_devices();
    const DeviceChoice choice = choose_device(list, settings.device);
    if (!choice.index) {
        detail::fail(ErrorKind::device,
                     "the benchmark needs an OpenCL device, and the choice was the host ({}); "
                     "`texeldb devices` lists them",
                     choice.reason);
    }
    const DeviceInfo& device = list.devices[*choice.index];
    err << fmt::format("device: {} ({}, driver {}): {}\n", device.name, to_string(device.kind),
                       device.driver, choice.reason);
    if (device.kind == DeviceKind::cpu && !settings.scale) {
        err << "This is a CPU, so the work is scaled down to seconds; --scale 1 runs it all.\n";
    }
    return device;
}

int run_program(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err) {
    try {
        const Settings settings = parse_settings(arguments);
        if (settings.help) {
            out << usage();
        } else if (settings.list) {
            for (const Workload& workload : all_workloads()) {
                out << fmt::format("{:<14}{}\n", workload.name, workload.summary);
            }
        } else if (!settings.first_answer.empty()) {
            out << first_answer(settings.first_answer);
        } else if (!settings.write_table.empty()) {
            write_generated_table(settings.write_table);
        } else if (!run_workloads(settings, out, err)) {
            err << "texeldb-bench: not every workload passed; the reasons are above\n";
            return 1;
        }
        return 0;
    } catch (const std::exception& error) {
        err << "texeldb-bench: " << error.what() << '\n';
        const auto* ours = dynamic_cast<const Error*>(&error);
        return ours != nullptr && ours->kind() == ErrorKind::usage ? 2 : 1;
    }
}

} // namespace texeldb::bench
