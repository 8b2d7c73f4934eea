#include "columns.hpp"

#include "describe.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::cli {
namespace {

/// The nodes as whole ticks of `Time`, if each is exactly that and no more than `most` of them.
template <class Time, class Ticks>
std::optional<Column> as_times(const Axis& axis, double ticks_per_unit, double most) {
    std::vector<Time> times;
    for (const double node : axis.nodes) {
        const double ticks = std::round(node * ticks_per_unit);
        if (ticks / ticks_per_unit != node || std::abs(ticks) > most) {
            return std::nullopt;
        }
        times.push_back({static_cast<Ticks>(ticks)});
    }
    return Column(axis.name, std::move(times));
}

} // namespace

Column gather(const Column& column, std::size_t count,
              const std::function<std::size_t(std::size_t)>& source) {
    const std::size_t width = column.type().bytes();
    std::vector<std::byte> bytes(count * width);
    for (std::size_t i = 0; i < count; ++i) {
        std::ranges::copy(column.bytes().subspan(source(i) * width, width), &bytes[i * width]);
    }
    return {column.name(), column.type(), SharedBytes::of(std::move(bytes)), column.dictionary()};
}

Column with_missing_as_null(const Table& table, const Column& column) {
    if (table.kind() != TableKind::grid || is_key(table, column.name())) {
        return column;
    }
    const ColumnView values = column;
    std::vector<std::uint8_t> nulls(values.size());
    for (std::size_t row = 0; row < nulls.size(); ++row) {
        nulls[row] = std::isnan(values.number(row)) ? 1 : 0;
    }
    return column.with_nulls(std::move(nulls));
}

Column nodes_of(const Axis& axis) {
    constexpr double most_days = 700'000; // Within the years that have four digits.
    std::optional<Column> times;
    if (axis.time && axis.time->epoch == Timestamp{}) {
        if (axis.time->microseconds_per_unit == microseconds_per_day) {
            times = as_times<Date, std::int32_t>(axis, 1, most_days);
        } else if (axis.time->microseconds_per_unit == 1e6) {
            times = as_times<Timestamp, std::int64_t>(axis, 1e6, most_days * microseconds_per_day);
        }
    }
    if (times) {
        return *times;
    }
    const Column nodes(axis.name, axis.nodes);
    const auto is_single = [](double node) { return static_cast<float>(node) == node; };
    return axis.precision == Precision::f32 && std::ranges::all_of(axis.nodes, is_single)
               ? convert(nodes, Type::float32).column
               : nodes;
}

} // namespace texeldb::cli
