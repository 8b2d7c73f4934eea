// Workloads on the generated table of rows.

#include "harness/batch.hpp"
#include "kernels.hpp"
#include "workloads/workloads.hpp"

#include <fmt/core.h>

namespace texeldb::bench {
namespace {

using Row = std::array<float, 4>;

constexpr std::size_t full_rows = full_table_bytes / sizeof(Row);
constexpr std::size_t bag_length = 64;
constexpr std::size_t items_per_bag = 8;
/// Each of 63 additions rounds a sum below 64 by at most 2^-19.
constexpr double bag_tolerance = 1.25e-4;

Array<std::int32_t> random_ids(std::size_t count, std::size_t rows) {
    return generate(count, [&](std::size_t i) {
        return static_cast<std::int32_t>(random_queries.index(i, rows));
    });
}

const Row* rows_of(const Table& table) {
    return reinterpret_cast<const Row*>(table.columns().front().bytes().data());
}

template <class Number>
std::array<Number, 4> sum_of_bag(const Row* rows, const std::int32_t* ids) {
    std::array<Number, 4> sum{};
    for (const std::int32_t id : std::span(ids, bag_length)) {
        for (std::size_t k = 0; k < sum.size(); ++k) {
            sum[k] += rows[id][k];
        }
    }
    return sum;
}

} // namespace

Table table_of_rows(std::size_t rows) {
    const auto values = random_values.floats(4 * rows);
    return TableBuilder("generated").add(values.column("value", {Type::float32, 4})).build();
}

Table generated_table(const Setup& setup) { return table_of_rows(setup.rows(full_rows)); }

void write_generated_table(const std::filesystem::path& path) {
    // The magic, version 1.0, and a header of 118 bytes, which puts the values at byte 128.
    std::string file("\x93NUMPY\x01\x00\x76\x00", 10);
    const std::string header =
        fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, 4)}}", full_rows);
    file += fmt::format("{:<117}\n", header);
    const auto values = random_values.floats(4 * full_rows);
    file.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    detail::os::replace_file(path, std::as_bytes(std::span(file)));
}

HostProblem gather_problem(const Setup& setup, std::size_t count) {
    const Table table = generated_table(setup);
    const auto ids = random_ids(count, table.rows());
    const auto row = [table, ids, rows = rows_of(table)](std::size_t i) { return &rows[ids[i]]; };
    return {"gather",
            table,
            {ids.column("row", Type::int32)},
            {.answer_bytes = sizeof(Row), .exact = row}};
}

WorkloadResults gather(const Setup& setup) {
    const Table table = generated_table(setup);
    const Row* rows = rows_of(table);
    const auto ids = random_ids(setup.queries(sizeof(Row)), table.rows());

    BatchRace race(setup, {.pack = Pack({table}),
                           .answers = ids.size(),
                           .reference = {.answer_bytes = sizeof(Row),
                                         .exact = [&](std::size_t i) { return &rows[ids[i]]; }}});
    const DeviceColumn resident = race.upload(ids);
    race.texeldb(resident);
    race.handwritten({.source = kernels::gather,
                      .kernel = "gather",
                      .arguments = {resident.values, table.columns().front().bytes()},
                      .layout = "an array of rows"});
    race.openmp<Row>([&](std::size_t i, Row* out) { *out = rows[ids[i]]; });
    return race.run();
}

WorkloadResults bag(const Setup& setup) {
    const Table table = generated_table(setup);
    const Row* rows = rows_of(table);
    const std::size_t bags = setup.queries(sizeof(std::int32_t)) / bag_length;
    const auto ids = random_ids(bags * bag_length, table.rows());

    const auto exact_sum = [&](std::size_t i, std::span<double> out) {
        std::ranges::copy(sum_of_bag<double>(rows, &ids[i * bag_length]), out.begin());
    };
    BatchRace race(setup, {.pack = Pack({table}),
                           .answers = bags,
                           .lookups_per_answer = bag_length,
                           .reference = {.answer_bytes = sizeof(Row),
                                         .close = exact_sum,
                                         .tolerance = bag_tolerance}});
    const DeviceColumn resident = race.upload(ids);
    race.texeldb(resident);
    race.handwritten({.source = fmt::format("#define LENGTH {}\n#define LANES {}\n{}", bag_length,
                                            items_per_bag, kernels::bag),
                      .kernel = "bag",
                      .arguments = {resident.values, table.columns().front().bytes()},
                      .layout = "an array of rows",
                      .items_per_answer = items_per_bag});
    race.openmp<Row>(
        [&](std::size_t i, Row* out) { *out = sum_of_bag<float>(rows, &ids[i * bag_length]); });
    return race.run();
}

} // namespace texeldb::bench
