#pragma once

#include "sql/plan/binder.hpp"
#include "sql/plan/join_order.hpp"

namespace texeldb::detail::sql {

struct PlannedJoin {
    NodeId match = 0; ///< Null where the join finds no row.
    /// What a row must meet to be kept; nothing for a left join.
    std::vector<NodeId> conditions{};
};

/// Gives the join's table its row, by one lookup. Refuses a condition that is not the table's.
PlannedJoin plan_join(const Join& join, Scope& scope, Binder& binder, Typing& typing);

} // namespace texeldb::detail::sql
