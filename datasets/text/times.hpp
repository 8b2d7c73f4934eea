#pragma once

#include "common/base.hpp"

namespace texeldb::datasets {

enum class DateOrder : std::uint8_t { dmy, mdy, ymd };

struct Zone {
    std::string name{};
    int minutes = 0; ///< East of UTC.
};

/// What options add to times that do not say everything.
struct TimeRules {
    std::optional<int> first_year{}; ///< Of the hundred in which two-digit years lie.
    std::vector<Zone> zones{};

    static TimeRules from(const ReadOptions& options);
};

/// A date or timestamp as it was written.
struct WrittenTime {
    std::int64_t microseconds = 0; ///< Since 1970, in UTC.
    int nanoseconds = 0;           ///< Beyond those, from 0 to 999.
    bool has_time = false;
    bool ordered = false;  ///< Its meaning depends on the order of day and month.
    bool too_fine = false; ///< It has digits beyond nanoseconds.
    bool lacks_century = false;
    std::string_view unknown_zone{};

    [[nodiscard]] bool is_midnight() const {
        return microseconds % microseconds_per_day == 0 && nanoseconds == 0;
    }
    [[nodiscard]] std::int64_t days() const { return microseconds / microseconds_per_day; }
    /// Its value in a type of timestamp; nothing if that cannot hold it.
    [[nodiscard]] std::optional<std::int64_t> ticks(Type timestamp) const;
};

/// Takes 2024-01-31, 2024/1/31, 31.01.2024, 1/31/2024, 31 Jan 2024 and January 31, 2024, each with
/// an optional time of day and zone. If `loosely`, also 20240131 and 2024-01.
std::optional<WrittenTime> parse_moment(std::string_view text, DateOrder order, bool loosely,
                                        const TimeRules& rules = {});
/// The same, but it also takes text that lacks its century, is too fine or has an unknown zone, and
/// says so.
std::optional<WrittenTime> scan_moment(std::string_view text, DateOrder order, bool loosely = false,
                                       const TimeRules& rules = {});
/// What would make a time of this text, such as the options that it lacks; often nothing.
std::string advice_on_time(std::string_view text, const TimeRules& rules);

/// Microseconds in "s", "hours", "d" and their like; nothing for months and years, which vary.
std::optional<double> time_unit(std::string_view word);

} // namespace texeldb::datasets
