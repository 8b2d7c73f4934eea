#pragma once

#include "common/base.hpp"

/// Units of time as UDUNITS writes them: "seconds since 1992-10-8 15:15:42.5 -6:00".
namespace texeldb::datasets::udunits {

/// A date in a calendar that the unit does not name.
struct Epoch {
    int year = 0;
    unsigned month = 1;
    unsigned day = 1;
    std::int64_t nanoseconds = 0; ///< From that date's midnight in UTC.
};

struct TimeUnit {
    std::int64_t tick = 0; ///< In nanoseconds.
    Epoch epoch{};
};

/// For "hours", "ms" and their like; nothing for months and years.
std::optional<std::int64_t> nanoseconds_in(std::string_view word);

/// Whether it claims to count from an epoch, be that readable or not.
bool has_epoch(std::string_view unit);
std::optional<TimeUnit> parse_time_unit(std::string_view unit);

} // namespace texeldb::datasets::udunits
