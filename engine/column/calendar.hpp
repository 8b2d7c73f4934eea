#pragma once

#include "column/values.hpp"

#include <chrono>

namespace texeldb::detail {

struct CalendarDate {
    std::int64_t year = 0;
    unsigned month = 0;
    unsigned day = 0;
};

/// The Gregorian date that many days after 1 January 1970.
constexpr CalendarDate calendar_date(std::int64_t days) {
    // The calendar repeats every 400 years, which reaches beyond <chrono>'s 16-bit years.
    constexpr std::int64_t days_per_cycle = 146'097;
    const std::int64_t cycles = floor_divide(days, days_per_cycle);
    const std::chrono::year_month_day date{
        std::chrono::sys_days(std::chrono::days(days - cycles * days_per_cycle))};
    return {static_cast<int>(date.year()) + 400 * cycles, unsigned{date.month()},
            unsigned{date.day()}};
}

} // namespace texeldb::detail
