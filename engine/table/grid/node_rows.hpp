#pragma once

#include "table/table_data.hpp"

namespace texeldb::detail {

/// Turns a table with one row per node, in any order, into a grid: the named columns become its
/// axes, and the rest are put in the axes' order. Refuses a missing or repeated node.
void arrange_node_rows(TableData& table, std::span<const std::string> axis_columns, bool sparse,
                       const RowNamer& name_row);

} // namespace texeldb::detail
