#include "languages/job.hpp"

#include "base/fail.hpp"
#include "harness/process.hpp"
#include "workloads/workloads.hpp"

#include <bit>
#include <fstream>
#include <random>

namespace texeldb::bench {
namespace {

/// What every Vulkan device can dispatch at once.
constexpr double most_groups = 65535;
constexpr std::size_t rows_in_a_walk = 64;

std::size_t items_at(double scale) {
    return Job::group * static_cast<std::size_t>(std::max(1.0, most_groups * scale));
}

std::vector<std::byte> bytes_of(const std::vector<Column>& columns) {
    std::vector<std::byte> bytes;
    for (const Column& column : columns) {
        bytes.insert(bytes.end(), column.bytes().begin(), column.bytes().end());
    }
    return bytes;
}

Job sampler_job(const Setup& setup) {
    const Table table = generated_table(setup);
    const std::span values = table.columns().front().values<float>();
    const std::size_t items = items_at(setup.scale / 16);
    const auto seeds = generate(
        items, [](std::size_t i) { return static_cast<std::uint32_t>(random_queries.bits(i)); });
    const auto sums = generate(items, [&](std::size_t i) {
        std::uint32_t state = seeds[i];
        std::uint32_t sum = 0;
        for (std::size_t k = 0; k < rows_in_a_walk; ++k) {
            state = state * 1664525 + 1013904223;
            const float* row = &values[4 * std::size_t{below(state, values.size() / 4)}];
            for (std::uint32_t word = 0; word < 4; ++word) {
                sum += (2 * word + 1) * std::bit_cast<std::uint32_t>(row[word]);
            }
        }
        return sum;
    });
    return {"SAMPLER",
            Pack({table}),
            items,
            rows_in_a_walk,
            bytes_of({seeds.column("seed", Type::uint32)}),
            {.answer_bytes = 4, .exact = [sums](std::size_t i) { return &sums[i]; }}};
}

Job lookup_job(const char* macro, const HostProblem& problem) {
    return {macro, Pack({problem.table}),     problem.size(),
            1,     bytes_of(problem.queries), problem.reference};
}

} // namespace

Job make_job(const Setup& setup) {
    if (setup.workload == "sampler") {
        return sampler_job(setup);
    }
    const std::size_t items = items_at(setup.scale);
    return setup.workload == "key" ? lookup_job("KEY", key_problem(setup, items))
                                   : lookup_job("TRILINEAR", grid_problem(setup, items));
}

std::string Job::macros() const {
    return fmt::format("\n#define {}\n#define ITEMS {}u\n#define GROUP {}\n", macro, items, group);
}

std::uint64_t JobRunner::verify() {
    const std::vector<std::byte> answers = output();
    return check({.count = job_.items, .parts = {{answers.data(), job_.reference.answer_bytes}}},
                 job_.reference);
}

Compiled::Compiled(std::vector<std::string> command, const std::string& name,
                   const std::string& source)
    : folder_(std::filesystem::temp_directory_path() /
              fmt::format("texeldb-bench-{:x}", std::random_device{}())) {
    if (!std::filesystem::create_directory(folder_)) {
        detail::fail(ErrorKind::file, "{} already exists", folder_.string());
    }
    std::ofstream(folder_ / name) << source;
    const std::string compiler = command.front();
    // The shell finds the compiler, and sends all its messages to standard error.
    command.insert(command.begin(), {"/bin/sh", "-c", R"("$0" "$@" >&2)"});
    command.insert(command.end(), {(folder_ / name).string(), "-o", path().string()});
    detail::at_place(compiler + " on " + (folder_ / name).string(), [&] { output_of(command); });
}

Compiled::~Compiled() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

} // namespace texeldb::bench
