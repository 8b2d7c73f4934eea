#pragma once

#include "sql/plan/rows.hpp"

namespace texeldb::detail::sql {

/// Plans DISTINCT, ORDER BY and LIMIT. `result` is the last plan, which has an output for each item
/// and gains one for each other value to order by. `bind` gives terms of that plan.
Arrangement plan_arrangement(const Select& select, RowPlanner& rows, Plan& result, Typing& typing,
                             const std::function<Term(const Expression&)>& bind);

} // namespace texeldb::detail::sql
