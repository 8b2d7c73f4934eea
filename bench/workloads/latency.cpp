// Blocking calls on ordinary host arrays, from one query to a million: the device against the
// engine's own host code.

#include "workloads/workloads.hpp"

#include <fmt/core.h>

namespace texeldb::bench {
namespace {

constexpr std::size_t largest_batch = std::size_t{1} << 20;

/// The host's record comes first.
std::vector<Record> race_batch(const Setup& setup, const HostArrays& arrays, const Database& host) {
    Record common = arrays.problem.blank_record(setup);
    common.lookups = arrays.count;
    Race race(setup, common);
    race.enter_yardstick("texeldb-host", [&](Record& record) {
        record.device = record.device_kind = to_string(DeviceKind::host);
        record.driver.clear();
        return std::make_unique<HostLookups>(host, arrays);
    });
    race.enter_texeldb(host.pack(), arrays.problem.table.name(),
                       [&](const Database& database, Record&) {
                           return std::make_unique<HostLookups>(database, arrays);
                       });
    return race.run().records;
}

void race_all_batches(const Setup& setup, const HostProblem& problem, WorkloadResults& results) {
    const Database host(Pack({problem.table}), {.device = "host"});
    std::optional<std::size_t> ahead_from;
    for (std::size_t count = 1; count <= std::min(largest_batch, problem.size()); count *= 4) {
        std::vector<Record> records =
            race_batch(setup, {problem, count, detail::os::allocate}, host);
        std::string line = fmt::format("{:<8}{:>9}", problem.name, count);
        bool ahead = false;
        for (Record& record : records) {
            if (record.status == Status::checked) {
                const double seconds = static_cast<double>(count) / record.per_second();
                record.figures["call_seconds"] = seconds;
                line += fmt::format("{:>12.1f}{:>7.0f}%", 1e6 * seconds, 100 * record.spread());
                ahead = ahead || record.per_second() > records[0].per_second();
            } else {
                line += fmt::format("{:>12}{:>8}", "-", "-");
            }
            results.records.push_back(record);
        }
        results.lines.push_back(line);
        ahead_from = ahead ? std::optional(ahead_from.value_or(count)) : std::nullopt;
    }
    results.notes.push_back(
        ahead_from
            ? fmt::format("{}: the device is ahead from batches of {}.", problem.name, *ahead_from)
            : fmt::format("{}: the host is still ahead at the largest batch.", problem.name));
}

} // namespace

WorkloadResults latency(const Setup& setup) {
    WorkloadResults results{
        .lines = {"latency: microseconds for one call on host arrays, answers checked",
                  fmt::format("{:<8}{:>9}{:>12}{:>8}{:>12}{:>8}", "table", "batch", "host",
                              "spread", "device", "spread")}};
    const std::size_t queries = std::min(4 * largest_batch, setup.queries(texel_bytes));
    for (const auto make_problem : host_problems) {
        race_all_batches(setup, make_problem(setup, queries), results);
    }
    return results;
}

} // namespace texeldb::bench
