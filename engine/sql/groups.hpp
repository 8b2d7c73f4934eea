#pragma once

#include "sql/rows.hpp"

namespace texeldb::detail::sql {

/// Gives the query its program and its summary, for a statement that aggregates.
void plan_groups(const Select& select, Query& query, RowPlanner& rows, Declarations& declarations);

} // namespace texeldb::detail::sql
