#pragma once

#include "layout/layout.hpp"
#include "plan/plan.hpp"

namespace texeldb::detail {

/// What one lookup of a plan reads from the tables, for a row whose search ends at the first try.
struct LookupCost {
    std::size_t table = 0;
    std::vector<std::size_t> columns{};
    std::size_t bytes = 0;
};

/// For each live lookup, in order.
std::vector<LookupCost> lookup_costs(const Plan& plan, const std::vector<TableLayout>& layouts);

/// The columns or channels that live nodes take from a `Match` or a `Sample`, ascending.
std::vector<std::size_t> columns_read(const Plan& plan, const std::vector<bool>& live,
                                      NodeId source);

} // namespace texeldb::detail
