#include "table/grid/coordinates.hpp"

#include "base/conventions.hpp"
#include "base/fail.hpp"
#include "column/exact.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb {
namespace detail {
namespace {

constexpr std::int64_t million = 1'000'000;

/// A time as whole seconds since 1970 and the nanoseconds after them.
struct Moment {
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;

    Moment(const ColumnView& times, std::size_t row) {
        const auto ticks = static_cast<std::int64_t>(integer_at(times, row));
        const std::int64_t tick = tick_nanoseconds(times.type().element);
        if (times.type() == Type::date) {
            seconds = ticks * (microseconds_per_day / million);
            return;
        }
        const std::int64_t per_second = 1000 * million / tick;
        seconds = floor_divide(ticks, per_second);
        nanoseconds = (ticks % per_second + per_second) % per_second * tick;
    }

    friend auto operator<=>(const Moment&, const Moment&) = default;
};

/// The seconds by which a date of the Julian calendar comes after the Gregorian date of that name.
std::int64_t julian_delay(std::int64_t seconds) {
    constexpr std::int64_t day = 86'400;
    constexpr std::int64_t march_of_year_0 = -719'468 * day;
    const std::int64_t century = (4 * ((seconds - march_of_year_0) / day) + 3) / 146'097;
    return seconds < first_gregorian_day * day ? julian_lag(century) * day : 0;
}

/// Rounding never puts a time on a whole microsecond that it is not on, where a step may be.
double in_units(const TimeScale& scale, const Moment& moment) {
    const std::int64_t epoch = scale.epoch.microseconds;
    const std::int64_t seconds = moment.seconds - epoch / million +
                                 (scale.julian_before_1582 ? julian_delay(moment.seconds) : 0);
    const std::int64_t whole = moment.nanoseconds / 1000 - epoch % million;
    const auto at = [&](double fraction) {
        return std::fma(static_cast<double>(seconds), 1e6, static_cast<double>(whole) + fraction) /
               scale.microseconds_per_unit;
    };
    const std::int64_t rest = moment.nanoseconds % 1000;
    const double x = at(static_cast<double>(rest) / 1000);
    return rest == 0    ? x
           : x == at(0) ? std::nextafter(x, HUGE_VAL)
           : x == at(1) ? std::nextafter(x, -HUGE_VAL)
                        : x;
}

/// Seconds since 1970 are a quarter of a microsecond apart in float64, which would blur cells much
/// shorter than a second. Those count from the earliest node's second instead.
Timestamp choose_epoch(const ColumnView& times) {
    std::vector<Moment> moments;
    moments.reserve(times.size());
    for (std::size_t row = 0; row < times.size(); ++row) {
        moments.emplace_back(times, row);
    }
    std::ranges::sort(moments);
    const auto are_close = [](const Moment& a, const Moment& b) {
        return a != b && b.seconds - a.seconds <= 1 &&
               (b.seconds - a.seconds) * 1000 * million + b.nanoseconds - a.nanoseconds <
                   250 * million;
    };
    const bool blurred = std::ranges::adjacent_find(moments, are_close) != moments.end();
    return {blurred ? moments.front().seconds * million : 0};
}

void count_time(Axis& axis, const ColumnView& times) {
    const bool days = times.type() == Type::date;
    const Timestamp epoch = days ? Timestamp{} : choose_epoch(times);
    axis.time = TimeScale{epoch, days ? static_cast<double>(microseconds_per_day) : 1e6};
    axis.unit = fmt::format("{} since {}", days ? "days" : "seconds",
                            epoch == Timestamp{} ? "1970-01-01"
                                                 : ColumnView(std::span(&epoch, 1)).format(0));
}

void check_node(const Column& nodes, std::size_t row, const RowNamer& name_row) {
    if (nodes.is_null(row) || !std::isfinite(nodes.number(row))) {
        fail(ErrorKind::data, "{}: axis '{}' is {}; every node must be a finite number",
             name_row(row), nodes.name(), nodes.is_null(row) ? "empty" : nodes.format(row));
    }
    if (is_integer(nodes.type().element) &&
        floor_in(Type::float64, nodes, row).fit != Floor::Fit::exact) {
        fail(ErrorKind::data,
             "{0}: axis '{1}' is {2}, which float64 would round; subtract a common amount from "
             "its nodes, or allow that with --type {1}=float64",
             name_row(row), nodes.name(), nodes.format(row));
    }
}

} // namespace

bool snaps_to_nodes(const TableData& grid, std::size_t axis, CoordinateForm form) {
    if (form == CoordinateForm::knot && grid.definition.precision == Precision::f32) {
        return false;
    }
    return form == CoordinateForm::widened_float32 ||
           grid.definition.axes[axis].precision == Precision::f32;
}

double coordinate_on(const Axis& axis, const ColumnView& given, std::size_t row) {
    return is_time(given.type().element) ? count_units(*axis.time, given, row) : given.number(row);
}

Axis axis_from_rows(const Column& nodes, const RowNamer& name_row) {
    const Type type = nodes.type().element;
    if (nodes.type().is_vector() || !(is_number(type) || is_time(type))) {
        fail(ErrorKind::data,
             "column '{}' holds {}, but an axis needs numbers, dates or timestamps", nodes.name(),
             to_string(nodes.type()));
    }
    for (std::size_t row = 0; row < nodes.size(); ++row) {
        check_node(nodes, row, name_row);
    }
    Axis axis{.name = nodes.name(),
              .nodes = std::vector<double>(nodes.size()),
              .unit = nodes.unit(),
              .precision = type == Type::float32 ? Precision::f32 : Precision::f64};
    const ColumnView values = nodes;
    if (is_time(type)) {
        count_time(axis, values);
    }
    for (std::size_t row = 0; row < values.size(); ++row) {
        axis.nodes[row] = coordinate_on(axis, values, row);
    }
    return axis;
}

} // namespace detail

double count_units(const TimeScale& scale, const ColumnView& times, std::size_t row) {
    if (!is_time(times.type().element)) {
        detail::fail(ErrorKind::data, "{} is no date or timestamp", to_string(times.type()));
    }
    return detail::in_units(scale, detail::Moment(times, row));
}

Axis axis_from(const Column& nodes) {
    return detail::axis_from_rows(nodes,
                                  [](std::size_t node) { return fmt::format("node {}", node); });
}

} // namespace texeldb
