#pragma once

#include "layout/layout.hpp"
#include "plan/plan.hpp"

#include <algorithm>

namespace texeldb::detail {

/// A CPU runs one work-item at a time, and would wait out each cache miss in turn. So a work-item
/// first asks for what later ones will read. A lookup's fetches depend on one another, so each has
/// its own stage, and earlier stages look further ahead.
struct LookAheadStage {
    /// How many inputs ahead the first stage is; the others share the way evenly. More stages are
    /// more work for each input, so each part of the way outlasts a trip to memory.
    static constexpr std::size_t reach = 40;

    /// The lookups whose index, and those whose records or nodes, it asks for.
    std::vector<NodeId> indexes{};
    std::vector<NodeId> values{};
    /// The nodes that it must evaluate for that.
    std::vector<bool> needed{};

    [[nodiscard]] bool asks_for_index(NodeId id) const {
        return std::ranges::count(indexes, id) != 0;
    }
    [[nodiscard]] bool asks_for_values(NodeId id) const {
        return std::ranges::count(values, id) != 0;
    }
};

/// In the order in which an input passes through them. None if all the tables are small.
std::vector<LookAheadStage> plan_look_ahead(const Plan& plan,
                                            const std::vector<TableLayout>& layouts);

} // namespace texeldb::detail
