#pragma once

#include "plan/plan.hpp"

namespace texeldb::detail {

/// Once a statement's plan says which of its inputs have nulls, works out which of its results can
/// be null in a row that the filters keep. Outputs that are null together share a mask.
void settle_nulls(Plan& plan, const std::vector<Table>& tables);

/// Whether a filter of the plan can drop a row.
bool can_drop_rows(const Plan& plan);

} // namespace texeldb::detail
