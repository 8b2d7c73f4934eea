// How long launches really last under each `Options::launch_budget`, and what cutting them costs.

#include "harness/launch_log.hpp"
#include "workloads/workloads.hpp"

#include <fmt/core.h>

namespace texeldb::bench {
namespace {

constexpr std::array budget_seconds{50e-3, 2e-3, 0.5e-3, 0.1e-3};

/// A table of 20 kB, which is read far faster than the answers can be written.
HostProblem small_problem(const Setup& setup, std::size_t count) {
    Setup small = setup;
    small.scale = 1e-7;
    HostProblem problem = gather_problem(small, count);
    problem.name = "small";
    return problem;
}

Record time_launches(const Setup& setup, const HostProblem& problem, const Database& database,
                     const DeviceQueries& queries) {
    const OpenTable table = database.table(problem.table.name());
    const LookupOptions options{.columns = {problem.asked().name()}};
    DeviceResult result = table.lookup(queries, options);
    result.wait();
    setup.session.fill(result.columns[0].values, poison);

    Record record = problem.blank_record(setup);
    double& longest = record.figures["longest_launch_seconds"];
    LaunchLog log;
    for (std::size_t round = 0; round < Race::rounds; ++round) {
        const Stopwatch stopwatch;
        table.lookup_into(result, queries, options);
        require(clFinish(database.queue()), "clFinish");
        const double seconds = stopwatch.seconds();
        record.seconds += seconds;
        record.rates.push_back(static_cast<double>(problem.size()) / seconds);

        const std::vector<Launch> launches = log.take();
        record.figures["launches"] = static_cast<double>(launches.size());
        for (const Launch& launch : launches) {
            longest = std::max(longest, launch.seconds());
        }
    }
    std::ranges::sort(record.rates);
    problem.check_resident(database, result, record);
    return record;
}

/// Warns of a launch that ran over, and gives the record's line of the table.
std::string judge(Record& record, double budget) {
    const double longest = record.figures.at("longest_launch_seconds");
    record.figures["budget_seconds"] = budget;
    if (longest > budget) {
        record.warnings.push_back(
            fmt::format("a launch took {:.3g} ms of {:g} ms", 1e3 * longest, 1e3 * budget));
    }
    return fmt::format("{:<8}{:>10g}{:>10}{:>12.3f}{:>10.2f}x{:>11.3g}", record.variant,
                       1e3 * budget, record.figures.at("launches"), 1e3 * longest, longest / budget,
                       record.per_second() / 1e9);
}

} // namespace

WorkloadResults budget(const Setup& setup) {
    const cl::CommandQueue timed = setup.session.another_queue(CL_QUEUE_PROFILING_ENABLE);
    WorkloadResults results{
        .lines = {"budget: the longest launch of eight resident batches, by the device's clock",
                  fmt::format("{:<8}{:>10}{:>10}{:>12}{:>11}{:>11}", "table", "budget ms",
                              "launches", "longest ms", "to budget", "billion/s")}};
    std::vector<std::function<HostProblem(const Setup&, std::size_t)>> makers{small_problem};
    makers.insert(makers.end(), host_problems.begin(), host_problems.end());
    for (const auto& make_problem : makers) {
        const HostProblem problem = make_problem(setup, setup.queries(texel_bytes));
        DeviceQueries queries;
        for (const Column& column : problem.queries) {
            queries.columns.push_back(
                {column.type(), column.size(), setup.session.upload(column.bytes())});
        }
        Options options = setup.options(setup.settings.configurations[0]);
        options.queue = timed.get();
        for (const double seconds : budget_seconds) {
            options.launch_budget = std::chrono::duration<double>(seconds);
            const Database database(Pack({problem.table}), options);
            results.records.push_back(time_launches(setup, problem, database, queries));
            results.lines.push_back(judge(results.records.back(), seconds));
        }
    }
    return results;
}

} // namespace texeldb::bench
