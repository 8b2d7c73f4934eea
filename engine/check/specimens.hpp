#pragma once

#include <texeldb/pack.hpp>

/// The built-in tables of a check.
namespace texeldb::detail {

/// Only ordinary floats, so that an image holds them as floats.
Pack float_specimens();
/// Every other kind, each named for it. `specimen_statement` joins two of them.
Pack other_specimens();

inline constexpr const char* specimen_statement =
    "SELECT keys.n % 7, count(*), sum(ranges.n) FROM range(20000) r "
    "JOIN keys ON keys.id = r.range * 7919 JOIN ranges ON r.range BETWEEN low AND high GROUP BY 1";

} // namespace texeldb::detail
