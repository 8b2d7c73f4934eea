#pragma once

#include "table/index/intervals.hpp"

namespace texeldb::detail {

/// Applies a range or as-of table's rule for overlaps or duplicates to its rows, which are sorted
/// by slot, beginning and number. Gives the row that answers each stretch of the line, in order.
std::vector<std::uint32_t> settle_overlaps(const TableData& table, const PlaceRows& sorted,
                                           const RowNamer& name_row);

/// "1 to 5".
std::string describe_range(const TableData& table, std::size_t row);

} // namespace texeldb::detail
