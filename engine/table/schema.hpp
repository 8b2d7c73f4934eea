#pragma once

#include "table/table_data.hpp"

/// A table's schema is what a program that reads it relies on, whatever the data:
///
/// - its name, and the names and types of its columns, in order;
/// - which columns are its key, its bounds or its as-of time, and whether it has a tolerance;
/// - for a grid, the method, the precision, the channels in logarithms and the inverses;
/// - for each axis, its name and edge, whether it is in logarithms, the type that its nodes were
///   given in, the edge of its input curve if it has one, and the scale on which it counts time.
///
/// Rows, nulls, strings, nodes and periods are data. So is whatever only settles which row answers,
/// such as the rule for overlaps.
namespace texeldb::detail {

/// The first difference, in words. Empty if the tables have one schema.
std::string schema_difference(const TableData& old, const TableData& given);

/// The same on every machine.
std::uint64_t hash_schema(const TableData& table, std::uint64_t seed);

} // namespace texeldb::detail
