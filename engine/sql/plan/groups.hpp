#pragma once

#include "sql/plan/rows.hpp"

namespace texeldb::detail::sql {

/// Gives the query its plan and its summary, for a statement that aggregates.
void plan_groups(const Select& select, Query& query, RowPlanner& rows, Declarations& declarations);

} // namespace texeldb::detail::sql
