// Workloads that search sorted breakpoints: as-of tables, ranges and a curve.

#include "harness/batch.hpp"
#include "kernels.hpp"
#include "workloads/guide.hpp"
#include "workloads/workloads.hpp"

#include <cmath>
#include <cstring>
#include <numbers>

namespace texeldb::bench {
namespace {

/// A few roundings of values from 0 to 1.
constexpr double curve_tolerance = 1e-6;

/// A distribution, as the ascending map from a uniform number between 0 and 1 to one of its own.
using Quantile = double (*)(double);

double uniform(double u) { return u; }

/// A log-logistic distribution, whose tail falls as 1/x², gathered into 64 clusters that are seven
/// times as dense as what lies between them. peers.py has the same.
double skewed(double u) {
    constexpr double frequency = 2 * std::numbers::pi * 64;
    const double clustered = std::min(u + 0.75 * std::sin(frequency * u) / frequency, 1 - 1e-12);
    return std::sqrt(clustered / (1 - clustered));
}

/// Distinct, ascending draws. Running sums of exponential gaps are uniform draws, already sorted.
Array<float> draw_breakpoints(std::size_t count, Quantile quantile) {
    auto sums = generate(count + 1, [](std::size_t i) { return -std::log(random_keys.unit(i)); });
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    auto points = generate(
        count, [&](std::size_t i) { return static_cast<float>(quantile(sums[i] / sums.back())); });
    for (std::size_t i = 1; i < count; ++i) {
        if (points[i] <= points[i - 1]) {
            points[i] = std::nextafter(points[i - 1], INFINITY);
        }
    }
    return points;
}

/// The reference: a search of the whole array, for a block of queries at a time. Their cache misses
/// overlap, which makes it several times quicker than one search after another.
template <class T>
Array<std::uint32_t> positions_of(const Array<T>& queries, const Array<T>& points) {
    constexpr std::size_t block = 64;
    Array<std::uint32_t> positions(queries.size());
    parallel_for(divide_up(queries.size(), block), [&](std::size_t index) {
        const std::size_t first = index * block;
        const auto found = positions.subspan(first, std::min(block, queries.size() - first));
        std::ranges::fill(found, 0);
        for (std::size_t left = points.size(); left > 1; left -= left / 2) {
            const auto half = static_cast<std::uint32_t>(left / 2);
            for (std::size_t k = 0; k < found.size(); ++k) {
                found[k] += half * (points[found[k] + half] <= queries[first + k]);
            }
        }
    });
    return positions;
}

/// Breakpoints, and queries of the same distribution that lie within their span.
struct Search {
    Search(std::size_t rows, std::size_t count, Quantile quantile)
        : points(draw_breakpoints(rows, quantile)),
          queries(generate(count,
                           [&](std::size_t i) {
                               const auto x = static_cast<float>(quantile(random_queries.unit(i)));
                               return std::clamp(x, points.front(), points.back());
                           })),
          positions(positions_of(queries, points)), guide(points) {}

    [[nodiscard]] TableBuilder asof_table() const {
        return TableBuilder("series").add(points.column("time", Type::float32)).asof("time");
    }

    Array<float> points;
    Array<float> queries;
    Array<std::uint32_t> positions;
    Guide<float> guide;
};

WorkloadResults position_among(const Setup& setup, Quantile quantile) {
    const Search search(setup.rows(full_table_bytes / 4), setup.queries(4), quantile);
    const Guide<float>& guide = search.guide;

    const auto position = [&](std::size_t i) { return &search.positions[i]; };
    BatchRace race(setup, {.pack = Pack({search.asof_table().build()}),
                           .answers = search.queries.size(),
                           .reference = {.answer_bytes = 4, .exact = position}});
    const DeviceColumn resident = race.upload(search.queries);
    race.texeldb(resident, {.values = false, .row_numbers = true});
    race.handwritten(
        {.source = kernels::search,
         .kernel = "range",
         .arguments = {resident.values, search.points.bytes(), std::as_bytes(guide.starts()),
                       guide.origin(), guide.buckets_per_unit()},
         .layout = "equal-width buckets, then a binary search"});
    race.openmp<std::uint32_t>(
        [&](std::size_t i, std::uint32_t* out) { *out = guide.position(search.queries[i]); });
    return race.run();
}

template <class Number>
Number on_line(Number x, std::array<float, 2> a, std::array<float, 2> b) {
    return a[1] + (x - a[0]) / (Number{b[0]} - a[0]) * (Number{b[1]} - a[1]);
}

} // namespace

WorkloadResults range(const Setup& setup) { return position_among(setup, uniform); }

WorkloadResults range_skewed(const Setup& setup) { return position_among(setup, skewed); }

WorkloadResults range_wide(const Setup& setup, std::uint32_t value_bytes) {
    const std::size_t rows = setup.rows(full_table_bytes / (4 + value_bytes));
    const std::uint32_t length = value_bytes / 4;
    const Search search(rows, setup.queries(value_bytes), uniform);
    const auto values = random_values.floats(rows * length);
    const Table table =
        search.asof_table().add(values.column("value", {Type::float32, length})).build();

    const auto row = [&](std::size_t i) { return &values[search.positions[i] * length]; };
    BatchRace race(setup, {.pack = Pack({table}),
                           .answers = search.queries.size(),
                           .reference = {.answer_bytes = value_bytes, .exact = row}});
    race.texeldb(race.upload(search.queries), {.columns = {"value"}});
    race.openmp<float>([&](std::size_t i, float* out) {
        std::memcpy(out, &values[search.guide.position(search.queries[i]) * length], value_bytes);
    });
    return race.run();
}

WorkloadResults range_absent(const Setup& setup) {
    const std::size_t rows = setup.rows(full_table_bytes / 12);
    // Ranges and gaps alternate, each of 1 to 1024 numbers.
    auto edges = generate(2 * rows, [](std::size_t i) { return random_keys.index(i, 1024) + 1; });
    std::partial_sum(edges.begin(), edges.end(), edges.begin());
    const auto lows = generate(rows, [&](std::size_t row) { return edges[2 * row]; });
    const auto highs = generate(rows, [&](std::size_t row) { return edges[2 * row + 1] - 1; });
    const auto values = random_values.floats(rows);
    const auto queries = generate(setup.queries(4), [&](std::size_t i) {
        return lows.front() + random_queries.index(i, lows.back() - lows.front() + 1);
    });
    const auto positions = positions_of(queries, lows);
    const Guide<std::uint32_t> guide(lows);
    const Table table = TableBuilder("ranges")
                            .add(lows.column("low", Type::uint32))
                            .add(highs.column("high", Type::uint32))
                            .add(values.column("value", Type::float32))
                            .range("low", "high")
                            .build();

    const auto value = [&](std::size_t i) {
        return queries[i] <= highs[positions[i]] ? &values[positions[i]] : nullptr;
    };
    BatchRace race(setup, {.pack = Pack({table}),
                           .answers = queries.size(),
                           .reference = {.answer_bytes = 4, .exact = value}});
    race.texeldb(race.upload(queries), {.columns = {"value"}});
    race.openmp<float>([&](std::size_t i, float* out) {
        const std::uint32_t row = guide.position(queries[i]);
        *out = queries[i] <= highs[row] ? values[row] : 0;
    });
    return race.run();
}

WorkloadResults curve(const Setup& setup) {
    const std::size_t rows = setup.rows(full_table_bytes / 8);
    const auto last_cell = static_cast<std::uint32_t>(rows - 2);
    const Search search(rows, setup.queries(4), uniform);
    const Guide<float>& guide = search.guide;
    const auto values = random_values.floats(rows);
    const auto pairs = generate(
        rows, [&](std::size_t row) { return std::array{search.points[row], values[row]}; });
    const Table table =
        TableBuilder("curve")
            .axis({.name = "x", .nodes = {search.points.begin(), search.points.end()}})
            .add(values.column("y", Type::float32))
            .precision(Precision::f32)
            .build();

    const auto exact_value = [&](std::size_t i, std::span<double> out) {
        const std::uint32_t cell = std::min(search.positions[i], last_cell);
        out[0] = on_line<double>(search.queries[i], pairs[cell], pairs[cell + 1]);
    };
    BatchRace race(
        setup,
        {.pack = Pack({table}),
         .answers = search.queries.size(),
         .reference = {.answer_bytes = 4, .close = exact_value, .tolerance = curve_tolerance}});
    const DeviceColumn resident = race.upload(search.queries);
    race.texeldb(resident);
    race.handwritten({.source = kernels::search,
                      .kernel = "curve",
                      .arguments = {resident.values, pairs.bytes(), std::as_bytes(guide.starts()),
                                    guide.origin(), guide.buckets_per_unit(), last_cell},
                      .layout = "equal-width buckets, then breakpoints beside their values"});
    race.openmp<float>([&](std::size_t i, float* out) {
        const std::uint32_t cell = std::min(guide.position(search.queries[i]), last_cell);
        *out = on_line(search.queries[i], pairs[cell], pairs[cell + 1]);
    });
    return race.run();
}

} // namespace texeldb::bench
