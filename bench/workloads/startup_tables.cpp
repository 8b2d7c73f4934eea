// Tables that take more work to open than the usual four. Each is asked for its middle row.

#include "workloads/workloads.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace texeldb::bench {
namespace {

/// Ascending, by steps of 1 to `most_step`.
Array<std::uint32_t> uneven_steps(std::size_t count, std::size_t most_step) {
    auto points =
        generate(count, [&](std::size_t i) { return random_keys.index(i, most_step) + 1; });
    std::partial_sum(points.begin(), points.end(), points.begin());
    return points;
}

/// Up to 2^24 / 3 of them are distinct.
Array<float> uneven_floats(std::size_t count) {
    const auto points = uneven_steps(count, 3);
    return generate(count, [&](std::size_t i) { return static_cast<float>(points[i]); });
}

Column middle_of(const Column& column) {
    const std::size_t width = column.type().bytes();
    const std::span bytes = column.bytes().subspan(column.size() / 2 * width, width);
    return {column.name(), column.type(), SharedBytes::of(std::vector(bytes.begin(), bytes.end())),
            column.dictionary()};
}

/// Each of `asked` has a value for each row, or for each node along its axis.
HostProblem asking_middle(std::string name, const Table& table, std::vector<Column> asked) {
    std::ranges::transform(asked, asked.begin(), middle_of);
    const auto answer = [value = middle_of(table.columns().back())](std::size_t) {
        return value.bytes().data();
    };
    return {std::move(name), table, std::move(asked), {.answer_bytes = 4, .exact = answer}};
}

Column values(std::size_t rows) {
    return random_values.floats(rows).column("value", Type::float32);
}

HostProblem string_keys(const Setup& setup) {
    const std::size_t rows = setup.rows(full_table_bytes / 32);
    std::vector<std::string> keys(rows);
    parallel_for(rows,
                 [&](std::size_t i) { keys[i] = fmt::format("{:016x}", random_keys.bits(i)); });
    const Pack pack({TableBuilder("t").add({"key", keys}).add(values(rows)).key({"key"}).build()});
    return asking_middle("string key", pack.table("t"), {pack.table("t").column("key")});
}

HostProblem sorted_floats(const Setup& setup) {
    const Column times =
        uneven_floats(setup.rows(full_table_bytes / 4)).column("time", Type::float32);
    return asking_middle("sorted floats", TableBuilder("t").add(times).asof("time").build(),
                         {times});
}

HostProblem mixed_series(const Setup& setup) {
    const std::size_t rows = setup.rows(full_table_bytes / 12);
    const Column times = uneven_steps(rows, 1000).column("time", Type::uint32);
    const Column series = generate(rows, [](std::size_t i) {
                              return random_queries.index(i, 1000);
                          }).column("series", Type::uint32);
    TableBuilder builder("t");
    builder.add(series).add(times).add(values(rows)).key({"series"}).asof("time");
    return asking_middle("mixed series", builder.build(), {series, times});
}

HostProblem ranges(const Setup& setup, bool shuffled) {
    const std::size_t rows = setup.rows(full_table_bytes / 12);
    const auto edges = uneven_steps(2 * rows, 1000);
    auto order = generate(rows, [](std::size_t row) { return row; });
    for (std::size_t left = rows; shuffled && left > 1; --left) {
        std::swap(order[left - 1], order[random_queries.index(left, left)]);
    }
    const auto bounds = [&](const char* name, std::size_t side) {
        return generate(rows, [&](std::size_t row) { return edges[2 * order[row] + side]; })
            .column(name, Type::uint32);
    };
    TableBuilder builder("t");
    builder.add(bounds("low", 0)).add(bounds("high", 1)).add(values(rows)).range("low", "high");
    return asking_middle(shuffled ? "shuffled ranges" : "ranges", builder.build(),
                         {bounds("low", 0)});
}

/// Every second range lies inside the one before, as blocks of addresses do.
HostProblem nested_ranges(const Setup& setup) {
    const std::size_t rows = setup.rows(full_table_bytes / 12);
    const auto edges = uneven_steps(2 * rows + 2, 1000);
    const Column low = generate(rows, [&](std::size_t row) {
                           return edges[2 * row - row % 2];
                       }).column("low", Type::uint32);
    const Column high = generate(rows, [&](std::size_t row) {
                            return edges[2 * row + 3 - 3 * (row % 2)];
                        }).column("high", Type::uint32);
    TableBuilder builder("t");
    builder.add(low).add(high).add(values(rows)).range("low", "high").overlap(Overlap::narrowest);
    return asking_middle("nested ranges", builder.build(), {low});
}

HostProblem grid_over(std::string name, const Array<float>& nodes, std::size_t axes,
                      Method method) {
    TableBuilder builder("t");
    std::size_t rows = 1;
    std::vector<Column> asked;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        asked.push_back(nodes.column(fmt::format("x{}", axis), Type::float32));
        builder.axis({.name = asked.back().name(), .nodes = {nodes.begin(), nodes.end()}});
        rows *= nodes.size();
    }
    return asking_middle(std::move(name),
                         builder.add(values(rows)).method(method).precision(Precision::f32).build(),
                         asked);
}

HostProblem uneven_curve(const Setup& setup, std::string name, Method method) {
    return grid_over(std::move(name), uneven_floats(setup.rows(full_table_bytes / 12)), 1, method);
}

HostProblem cubic_grid(const Setup& setup) {
    // With an odd side, the middle row is in the middle of every axis.
    const auto side = static_cast<std::size_t>(std::cbrt(setup.rows(full_table_bytes / 4))) | 1;
    return grid_over("cubic grid", uneven_floats(side), 3, Method::cubic);
}

} // namespace

std::vector<std::function<HostProblem()>> startup_problems(const Setup& setup) {
    std::vector<std::function<HostProblem()>> makers;
    for (const auto make : host_problems) {
        makers.emplace_back([&setup, make] { return make(setup, 1); });
    }
    makers.insert(makers.end(),
                  {[&] { return string_keys(setup); }, [&] { return sorted_floats(setup); },
                   [&] { return mixed_series(setup); }, [&] { return ranges(setup, false); },
                   [&] { return ranges(setup, true); }, [&] { return nested_ranges(setup); },
                   [&] { return uneven_curve(setup, "curve", Method::linear); },
                   [&] { return uneven_curve(setup, "cubic curve", Method::cubic); },
                   [&] { return cubic_grid(setup); }});
    return makers;
}

} // namespace texeldb::bench
