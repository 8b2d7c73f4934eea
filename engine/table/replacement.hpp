#pragma once

#include "table/table_data.hpp"

/// Tables that can take another's place, since they have its schema.
namespace texeldb::detail {

/// `given`, with the old table's order of columns, types and precision. It is an error if that
/// would change a value, or if the schemas differ in any other way.
Table conformed(const Table& old, const Table& given);

/// The old table's definition over other columns, which are converted in the same way. For a grid,
/// one column of vectors may stand for all its channels.
Table refilled(const Table& old, std::vector<Column> columns);

} // namespace texeldb::detail
