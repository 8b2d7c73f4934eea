#pragma once

#include "common/base.hpp"

#include <texeldb/variables.hpp>

/// Numbers that count time from an epoch, such as "hours since 1970-01-01".
///
/// They map to timestamps only where that is certain. It is not for months and years, whose
/// lengths are disputed, for calendars other than the real one, or for an unknown zone.
namespace texeldb::datasets::cf {

/// Whether the unit has the form "UNIT since EPOCH".
bool counts_from_epoch(std::string_view unit);
/// The same, or a duration such as "seconds".
bool measures_time(std::string_view unit);
/// In lower case; "standard" by default.
std::string calendar_of(const Attributes& attributes);

std::optional<TimeScale> time_scale(const Axis& axis, const Attributes& attributes);
/// Whether the counts have nanoseconds that an axis's float64 nodes and its epoch would lose.
bool is_finer_than_an_axis(const Column& counts, const Attributes& attributes);
/// As dates, timestamps or nanosecond timestamps: the first that holds them all.
std::optional<Column> decode_times(const Column& counts, const Attributes& attributes);

} // namespace texeldb::datasets::cf
