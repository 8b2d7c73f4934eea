#include "arrays/cf_time.hpp"

#include "arrays/udunits.hpp"
#include "base/conventions.hpp"
#include "common/contents.hpp"

#include <chrono>
#include <cmath>
#include <limits>

namespace texeldb::datasets::cf {
namespace {

using detail::first_gregorian_day;
using detail::julian_lag;

constexpr std::int64_t first_julian_day = -719'164; // 1 January 1
constexpr double most_microseconds = 0x1p62;

constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// A time since 1970, over the range of a timestamp and to the nanosecond.
struct Instant {
    std::int64_t microseconds = 0;
    std::int64_t nanoseconds = 0; ///< 0 to 999.

    [[nodiscard]] Instant after(std::int64_t nanoseconds_more) const {
        const std::int64_t sum = nanoseconds + nanoseconds_more % 1000;
        const std::int64_t carry = floor_divide(sum, 1000);
        return {microseconds + nanoseconds_more / 1000 + carry, sum - 1000 * carry};
    }
};

constexpr std::int64_t standard_lag_on(std::int64_t day) {
    constexpr std::int64_t march_of_year_0 = -719'470;
    return day >= first_gregorian_day ? 0 : julian_lag((4 * (day - march_of_year_0) + 3) / 146'100);
}

/// Days since 1970. The standard calendar is Julian until 1582, and has no year 0.
std::optional<std::int64_t> day_of(const udunits::Epoch& epoch, bool is_standard) {
    using namespace std::chrono;
    const year_month_day date{year(epoch.year), month(epoch.month), day(epoch.day)};
    if (!date.month().ok()) {
        return std::nullopt;
    }
    const std::int64_t days = sys_days(date).time_since_epoch().count();
    if (!is_standard || days >= first_gregorian_day) {
        return date.ok() ? std::optional(days) : std::nullopt;
    }
    const bool is_leap_day = epoch.year % 4 == 0 && epoch.month == 2 && epoch.day == 29;
    const std::int64_t julian = days + julian_lag((epoch.year - (epoch.month < 3 ? 1 : 0)) / 100);
    const bool exists =
        (date.ok() || is_leap_day) && epoch.year > 0 && julian < first_gregorian_day;
    return exists ? std::optional(julian) : std::nullopt;
}

struct EpochClock {
    Instant epoch;
    std::int64_t tick = 0; ///< In nanoseconds.
    /// The counts reach both sides of the change of calendar, and it has the later side's dates.
    bool crosses_1582 = false;

    [[nodiscard]] double microseconds_at(double count) const {
        return static_cast<double>(epoch.microseconds) + count * (static_cast<double>(tick) / 1000);
    }

    [[nodiscard]] Instant at(std::int64_t count) const {
        return tick == 1 ? epoch.after(count)
                         : Instant{epoch.microseconds + count * (tick / 1000), epoch.nanoseconds};
    }

    /// The roundest time that would be stored as this count: a 24th of a day is an hour.
    [[nodiscard]] Instant near(double count, double epsilon) const {
        const double whole = std::trunc(count);
        const double rest = (count - whole) * static_cast<double>(tick);
        const double slack = std::abs(count) * epsilon / 2 * static_cast<double>(tick);
        constexpr std::array steps{3600e9, 60e9, 1e9, 1e6, 1e3, 1.0};
        const double step = *std::ranges::find_if(steps, [&](double tried) {
            return tried == 1 || std::abs(std::remainder(rest, tried)) <= slack;
        });
        return at(static_cast<std::int64_t>(whole))
            .after(std::llround(rest - std::remainder(rest, step)));
    }
};

/// A clock that gives the counts from `least` to `most` the dates that their calendar gives them.
/// Timestamps are Gregorian, so Julian dates have one only while the two calendars keep step.
std::optional<EpochClock> clock_for(std::string_view unit, const Attributes& attributes,
                                    double least, double most) {
    const auto parsed = udunits::parse_time_unit(unit);
    const std::string calendar = calendar_of(attributes);
    const bool is_standard = is_one_of(calendar, {"standard", "gregorian"});
    if (!parsed || !(is_standard || calendar == "proleptic_gregorian")) {
        return std::nullopt;
    }
    const auto day = day_of(parsed->epoch, is_standard);
    if (!day) {
        return std::nullopt;
    }
    EpochClock clock{Instant{*day * microseconds_per_day}.after(parsed->epoch.nanoseconds),
                     parsed->tick};
    const auto is_in_range = [&](double count) {
        return std::abs(count) < 0x1p63 &&
               std::abs(clock.microseconds_at(count)) < most_microseconds;
    };
    if (!is_in_range(least) || !is_in_range(most)) {
        return std::nullopt;
    }
    const auto day_at = [&](double count) {
        return floor_divide(std::llround(clock.microseconds_at(count)), microseconds_per_day);
    };
    const std::int64_t first = day_at(least);
    const std::int64_t last = day_at(most);
    clock.crosses_1582 = is_standard && first < first_gregorian_day && last >= first_gregorian_day;
    if (!is_standard || last >= first_gregorian_day) {
        return clock;
    }
    if (first < first_julian_day || standard_lag_on(first) != standard_lag_on(last)) {
        return std::nullopt;
    }
    clock.epoch.microseconds -= standard_lag_on(first) * microseconds_per_day;
    return clock;
}

std::optional<EpochClock> clock_for(const Column& counts, const Attributes& attributes) {
    const ColumnView view = counts;
    double least = std::numeric_limits<double>::infinity();
    double most = -least;
    for (std::size_t row = 0; row < view.size(); ++row) {
        if (!view.is_null(row)) {
            least = std::min(least, view.number(row));
            most = std::max(most, view.number(row));
        }
    }
    return least <= most ? clock_for(counts.unit(), attributes, least, most)
                         : clock_for(counts.unit(), attributes, 0, 0);
}

/// Zero where the count is null.
std::vector<Instant> instants_of(const Column& counts, const EpochClock& clock) {
    const Type type = counts.type().element;
    const Column wide = convert(counts, is_float(type) ? Type::float64 : Type::int64).column;
    const double epsilon = type == Type::float64 ? std::numeric_limits<double>::epsilon()
                                                 : std::numeric_limits<float>::epsilon();
    std::vector<Instant> instants(counts.size());
    for (std::size_t row = 0; row < instants.size(); ++row) {
        if (!counts.is_null(row)) {
            instants[row] = is_float(type) ? clock.near(wide.values<double>()[row], epsilon)
                                           : clock.at(wide.values<std::int64_t>()[row]);
        }
    }
    return instants;
}

std::optional<Column> column_of(const std::vector<Instant>& instants, bool counts_days) {
    constexpr std::int64_t most_with_nanoseconds = std::numeric_limits<std::int64_t>::max() / 1000;
    const bool is_fine = std::ranges::any_of(instants, &Instant::nanoseconds);
    bool at_midnight = counts_days && !is_fine;
    std::vector<std::int64_t> ticks;
    for (const auto& [microseconds, nanoseconds] : instants) {
        if (is_fine && std::abs(microseconds) >= most_with_nanoseconds) {
            return std::nullopt;
        }
        ticks.push_back(is_fine ? microseconds * 1000 + nanoseconds : microseconds);
        at_midnight = at_midnight && microseconds % microseconds_per_day == 0;
    }
    const Column times("", is_fine ? Type::timestamp_ns : Type::timestamp,
                       SharedBytes::of(std::move(ticks)));
    return at_midnight ? convert(times, Type::date).column : times;
}

} // namespace

bool counts_from_epoch(std::string_view unit) { return udunits::has_epoch(unit); }

bool measures_time(std::string_view unit) {
    return udunits::has_epoch(unit) || udunits::nanoseconds_in(trimmed(unit));
}

std::string calendar_of(const Attributes& attributes) {
    const std::string calendar = lower_case(trimmed(attributes.text("calendar")));
    if (attributes.has("month_lengths")) {
        return "file's own";
    }
    return calendar.empty() ? "standard" : calendar;
}

std::optional<TimeScale> time_scale(const Axis& axis, const Attributes& attributes) {
    if (axis.nodes.empty()) {
        return std::nullopt;
    }
    const auto [least, most] = std::ranges::minmax(axis.nodes);
    const auto clock = clock_for(axis.unit, attributes, least, most);
    if (!clock || clock->epoch.nanoseconds != 0) {
        return std::nullopt;
    }
    return TimeScale{
        {clock->epoch.microseconds}, static_cast<double>(clock->tick) / 1000, clock->crosses_1582};
}

bool is_finer_than_an_axis(const Column& counts, const Attributes& attributes) {
    if (!is_number(counts.type().element) || counts.type().is_vector()) {
        return false;
    }
    const auto clock = clock_for(counts, attributes);
    return clock &&
           (clock->epoch.nanoseconds != 0 || convert(counts, Type::float64).worst_error > 0);
}

std::optional<Column> decode_times(const Column& counts, const Attributes& attributes) {
    const Column known = with_nulls_where(counts, [view = ColumnView(counts)](std::size_t row) {
        return std::isnan(view.number(row));
    });
    const auto clock = clock_for(known, attributes);
    if (!clock || clock->crosses_1582) {
        return std::nullopt;
    }
    const auto times =
        column_of(instants_of(known, *clock), clock->tick >= tick_nanoseconds(Type::date));
    if (!times) {
        return std::nullopt;
    }
    return times->with_name(counts.name())
        .with_nulls(std::vector(known.nulls().begin(), known.nulls().end()));
}

} // namespace texeldb::datasets::cf
