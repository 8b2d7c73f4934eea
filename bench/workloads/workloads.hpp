#pragma once

#include "harness/host_race.hpp"

namespace texeldb::bench {

/// To add one, write its function and list it in `all_workloads`.
struct Workload {
    std::string_view name;
    std::string_view summary;
    std::function<WorkloadResults(const Setup&)> run;
    double cpu_scale = 1.0 / 64; ///< What takes seconds on a CPU.
    bool only_if_named = false;
    bool tries_each_storage = !only_if_named; ///< The long workloads run under `auto` alone.
};

const std::vector<Workload>& all_workloads();

/// What the tables weigh, whatever the width of their rows.
inline constexpr std::size_t full_table_bytes = 20'000'000;

/// One column of four floats.
Table table_of_rows(std::size_t rows);
/// That of `sampler`, `gather` and `bag`.
Table generated_table(const Setup& setup);
/// The same values, as a NumPy array.
void write_generated_table(const std::filesystem::path& path);

WorkloadResults sampler(const Setup& setup);
WorkloadResults gather(const Setup& setup);
WorkloadResults bag(const Setup& setup);

WorkloadResults key(const Setup& setup);
WorkloadResults key_absent(const Setup& setup);
WorkloadResults key_string(const Setup& setup);
WorkloadResults key_wide(const Setup& setup, std::uint32_t value_bytes);

WorkloadResults range(const Setup& setup);
WorkloadResults range_skewed(const Setup& setup);
WorkloadResults range_absent(const Setup& setup);
WorkloadResults range_wide(const Setup& setup, std::uint32_t value_bytes);

WorkloadResults ipv6(const Setup& setup);
WorkloadResults ipv6_nested(const Setup& setup);

WorkloadResults curve(const Setup& setup);
WorkloadResults trilinear(const Setup& setup);
WorkloadResults trilinear_own(const Setup& setup);
WorkloadResults trilinear_f16(const Setup& setup);
WorkloadResults trilinear4(const Setup& setup);

WorkloadResults star(const Setup& setup);

/// A table of each kind, with that many queries in host memory.
HostProblem gather_problem(const Setup& setup, std::size_t count);
HostProblem key_problem(const Setup& setup, std::size_t count);
HostProblem asof_problem(const Setup& setup, std::size_t count);
HostProblem grid_problem(const Setup& setup, std::size_t count);
inline constexpr std::array host_problems{gather_problem, key_problem, asof_problem, grid_problem};
/// Makers of those and of others, with one query each.
std::vector<std::function<HostProblem()>> startup_problems(const Setup& setup);

/// The contender of `sampler` that uses TexelDB. Its whole job is `Race::rounds` passes, and once
/// verified it can do the job again.
std::unique_ptr<Contender> texeldb_sampler(const Setup& setup, const Database& database);

WorkloadResults limits(const Setup& setup);
WorkloadResults sweep(const Setup& setup);
WorkloadResults stream(const Setup& setup);
WorkloadResults latency(const Setup& setup);
WorkloadResults update(const Setup& setup);
WorkloadResults budget(const Setup& setup);
WorkloadResults sustain(const Setup& setup);
WorkloadResults startup(const Setup& setup);

} // namespace texeldb::bench
