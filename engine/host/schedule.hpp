#pragma once

#include "host/table.hpp"
#include "plan/plan.hpp"

namespace texeldb::detail {

/// What all the blocks of a batch need to know of its plan. A block has a column for each node,
/// and then one of places for each match that needs its rows' numbers too.
struct Schedule {
    struct Column {
        bool is_live = false;
        std::size_t row_bytes = 0;
        NodeId written_at = 0; ///< A sample writes its channels.
        NodeId last_read_at = 0;
        std::vector<NodeId> arguments{};

        const HostTable* table = nullptr;    ///< Of a node that reads one.
        std::size_t places = 0;              ///< Of a match: this column, or another.
        std::vector<NodeId> channels{};      ///< Of a sample, ordered by their columns.
        std::vector<CoordinateForm> forms{}; ///< Of a sample or an inversion.
    };

    Schedule(const Plan& its_plan, const std::function<const HostTable&(std::size_t)>& table_at);

    const Plan& plan;
    std::vector<Column> columns;
    std::vector<NodeId> fault_sources;
    bool drops_rows = false;
    std::size_t row_bytes = 0;  ///< Of all the columns, with their nulls.
    std::size_t block_rows = 0; ///< So that a block stays in a core's own cache.

private:
    void add_node(NodeId id, const std::function<const HostTable&(std::size_t)>& table_at);
    void need_value(NodeId id);
};

} // namespace texeldb::detail
