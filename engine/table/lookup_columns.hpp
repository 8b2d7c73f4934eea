#pragma once

#include "table/table_data.hpp"

/// Gives the columns that a table is looked up by the types that its indexes take. No value
/// changes.
namespace texeldb::detail {

/// Makes int64 of keys that came as floats, as ids with gaps do from pandas. A NaN becomes null.
void make_keys_whole(TableData& table, const RowNamer& name_row);

/// Gives a range's two bounds one type that holds every value of both.
void unify_bounds(TableData& table, const RowNamer& name_row);

} // namespace texeldb::detail
