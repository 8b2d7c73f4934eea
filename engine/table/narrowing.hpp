#pragma once

#include "table/table_data.hpp"

namespace texeldb::detail {

/// Rounds a grid's channels, or another table's floats that no search uses, to `f16`, `i16` or
/// `u8`, and notes the worst errors. Outside a grid, halves are simply the type float16.
void narrow_values(TableData& table, Precision width, const std::vector<std::string>& exempt);

/// Refuses codings that no builder makes.
void check_codings(const TableData& table);

} // namespace texeldb::detail
