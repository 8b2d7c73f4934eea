#pragma once

#include "common/contents.hpp"

#include <texeldb/variables.hpp>

/// The Climate and Forecast conventions, which plain HDF5 files often follow too.
namespace texeldb::datasets::cf {

using AttributesByColumn = std::map<std::string, const Attributes*>;

/// `decode_values` as the options of the contents ask. It notes there how the values were scaled.
Column decode_for(Contents& contents, const StoredColumn& stored);

/// The axis that a coordinate variable describes. A time axis takes timestamps, and a longitude
/// that circles the globe wraps.
Axis decode_axis(const StoredColumn& nodes, Notes& notes);

/// Gives decoded columns their meaning in the table that the contents will make: counts of time
/// become times, and flags are kept from being blended. `chosen` says that the user named them.
void interpret_columns(Contents& contents, const AttributesByColumn& attributes, bool chosen);

} // namespace texeldb::datasets::cf
