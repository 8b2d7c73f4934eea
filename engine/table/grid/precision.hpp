#pragma once

#include "table/table_data.hpp"

namespace texeldb::detail {

/// The narrowest type for a grid's values that rounds nothing that was given. `from_text` says
/// that its float64 channels were written as decimals, which need only read back the same.
/// Refuses an integer that not even float64 holds.
Precision lossless_precision(const TableData& grid, bool from_text);

} // namespace texeldb::detail
