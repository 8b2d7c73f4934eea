#pragma once

#include "harness/host_race.hpp"

namespace texeldb::bench {

/// To add one, write its function and list it in `all_workloads`.
struct Workload {
    std::string_view name;
    std::string_view summary;
    std::function<Outcome(const Setup&)> run;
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

Outcome sampler(const Setup& setup);
Outcome gather(const Setup& setup);
Outcome bag(const Setup& setup);

Outcome key(const Setup& setup);
Outcome key_absent(const Setup& setup);
Outcome key_string(const Setup& setup);
Outcome key_wide(const Setup& setup, std::uint32_t value_bytes);

Outcome range(const Setup& setup);
Outcome range_skewed(const Setup& setup);
Outcome range_absent(const Setup& setup);
Outcome range_wide(const Setup& setup, std::uint32_t value_bytes);

Outcome curve(const Setup& setup);
Outcome trilinear(const Setup& setup);
Outcome trilinear4(const Setup& setup);

Outcome star(const Setup& setup);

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

Outcome limits(const Setup& setup);
Outcome sweep(const Setup& setup);
Outcome stream(const Setup& setup);
Outcome latency(const Setup& setup);
Outcome budget(const Setup& setup);
Outcome sustain(const Setup& setup);
Outcome startup(const Setup& setup);

} // namespace texeldb::bench
