#include "columns.hpp"

#include "describe.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::cli {
namespace {

/// The nodes of a time axis in whole ticks of a type, if packing those makes this very axis.
template <class Time, class Ticks>
std::optional<Column> as_times(const Axis& axis) {
    const double ticks_per_microsecond =
        1000 / static_cast<double>(tick_nanoseconds(type_of<Time>()));
    const auto ticks = [&](double microseconds) {
        return std::round(microseconds * ticks_per_microsecond);
    };
    constexpr double four_digit_years = 700'000.0 * microseconds_per_day;
    const double most = std::min(ticks(four_digit_years), 0x1p63 * 0.999);
    const std::int64_t epoch = axis.time->epoch.microseconds;
    const double start = ticks(static_cast<double>(epoch));
    std::vector<Time> times;
    for (const double node : axis.nodes) {
        const double since = ticks(node * axis.time->microseconds_per_unit);
        if (std::abs(start) + std::abs(since) > most) {
            return std::nullopt;
        }
        const std::int64_t first = std::is_same_v<Time, TimestampNs> ? epoch * 1000 : epoch;
        times.push_back({static_cast<Ticks>(first + static_cast<std::int64_t>(since))});
    }
    const Column column(axis.name, std::move(times));
    const Axis again = axis_from(column);
    const bool same = again.nodes == axis.nodes && again.time->epoch == axis.time->epoch &&
                      again.time->microseconds_per_unit == axis.time->microseconds_per_unit;
    return same ? std::optional(column) : std::nullopt;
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
    std::optional<Column> times;
    if (axis.time) {
        times = as_times<Date, std::int32_t>(axis);
        times = times ? times : as_times<Timestamp, std::int64_t>(axis);
        times = times ? times : as_times<TimestampNs, std::int64_t>(axis);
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
