#pragma once

#include "table/table_data.hpp"

namespace texeldb::detail {

/// Whether the shortest decimal of the nearest float32 is that of the value itself.
bool reads_back_from_float32(double value);

/// The narrowest type for a grid's values that rounds nothing that was given. `from_text` says
/// that its float64 channels were written as decimals, which need only read back the same.
/// Refuses an integer that not even float64 holds.
Precision lossless_precision(const TableData& grid, bool from_text);

} // namespace texeldb::detail
