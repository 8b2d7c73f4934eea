#pragma once

#include "base/text.hpp"

#include <cstdint>

/// What both the engine and the file readers know of the Climate and Forecast conventions.
namespace texeldb::detail {

inline constexpr std::int64_t first_gregorian_day = -141'427; // 15 October 1582

/// The days by which Julian dates run behind Gregorian ones, from March of a century's first year.
constexpr std::int64_t julian_lag(std::int64_t century) { return century - century / 4 - 2; }

inline bool is_degrees_east(std::string_view unit) {
    return is_one_of(lower_case(unit), {"degrees_east", "degree_east", "degrees_e", "degree_e",
                                        "degreese", "degreee"});
}

} // namespace texeldb::detail
