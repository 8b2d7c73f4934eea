#pragma once

#include "table/table_data.hpp"

namespace texeldb::detail {

/// Makes the table one of ranges, from a column of networks in CIDR notation.
void add_network_bounds(TableData& table, const std::string& column, const RowNamer& name_row);

} // namespace texeldb::detail
