#include "codegen/look_ahead.hpp"

#include "codegen/fetches.hpp"
#include "table/grid/spline.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// A smaller table stays in a core's own cache, and so does a smaller index beside a large table.
constexpr std::size_t least_bytes = std::size_t{256} << 10;
constexpr std::size_t least_index_bytes = std::size_t{64} << 10;
/// Each stage repeats the work of those before it.
constexpr std::size_t most_stages = 4;

/// Which of a lookup's fetches are likely to miss.
struct Misses {
    bool index = false;
    bool values = false;
};

Misses misses_of_match(const Match& match, const TableLayout& layout, bool reads_columns) {
    const TableData& table = layout.data();
    if (match.by_row) {
        return {.values = reads_columns && !layout.rows.place_of_row_word};
    }
    if (layout.is_portable()) {
        return {true, true};
    }
    if (table.kind() == TableKind::key) {
        const auto& hash = table.keys->hash;
        return {hash && 2 * hash->pilots.size() >= least_index_bytes, true};
    }
    return {layout.rows.cell_step == 0 && 4 * table.segments.rows.size() >= least_index_bytes,
            reads_columns || table.segments.have_ends};
}

Misses misses_of_sample(const TableLayout& layout) {
    const std::vector<AxisLayout>& axes = layout.nodes.axes;
    if (blending_of(layout.data().definition) >= Blending::spline ||
        std::ranges::any_of(axes, [](const auto& axis) { return bool(axis.input); })) {
        return {};
    }
    if (layout.is_portable()) {
        return {layout.data().keys.has_value(), true}; // Only a family is sure to have a guide.
    }
    const LineLayout& first = axes[0].line;
    return {first.spacing == Spacing::uneven && std::size_t{4} * first.count >= least_index_bytes,
            true};
}

Misses misses_of(const Plan& plan, const std::vector<TableLayout>& layouts,
                 const std::vector<bool>& live, NodeId id) {
    const auto* const match = plan.nodes[id].as<Match>();
    if (!live[id] || (match == nullptr && plan.nodes[id].as<Sample>() == nullptr)) {
        return {};
    }
    const TableLayout& layout = layouts[plan.table_of(id)];
    if (layout.bytes_to_expect() < least_bytes) {
        return {};
    }
    return match != nullptr ? misses_of_match(*match, layout, !columns_read(plan, live, id).empty())
                            : misses_of_sample(layout);
}

/// A stage also runs the filters before its lookups, as far as they wait for no memory.
void find_needed(const Plan& plan, std::span<const std::size_t> ready, LookAheadStage& stage) {
    stage.needed.resize(plan.nodes.size());
    const NodeId last = std::max(stage.indexes.empty() ? 0 : stage.indexes.back(),
                                 stage.values.empty() ? 0 : stage.values.back());
    for (NodeId id = 0; id < last; ++id) {
        stage.needed[id] = plan.nodes[id].as<Filter>() != nullptr && ready[id] == 0;
    }
    const auto need_arguments = [&](NodeId id) {
        for (const NodeId argument : plan.nodes[id].arguments()) {
            stage.needed[argument] = true;
        }
    };
    std::ranges::for_each(stage.indexes, need_arguments);
    for (const NodeId id : stage.values) {
        need_arguments(id);
        stage.needed[id] = stage.needed[id] || plan.nodes[id].as<Match>() != nullptr;
    }
    for (NodeId id = plan.nodes.size(); id-- > 0;) {
        if (stage.needed[id]) {
            need_arguments(id);
        }
    }
}

} // namespace

std::vector<LookAheadStage> plan_look_ahead(const Plan& plan,
                                            const std::vector<TableLayout>& layouts) {
    const std::vector<bool> live = plan.live_nodes();
    std::vector<LookAheadStage> stages;
    std::vector<std::size_t> ready(plan.nodes.size()); // The first stage that can use each node.
    const auto next_stage = [&](NodeId id) -> LookAheadStage& {
        stages.resize(std::max(stages.size(), ++ready[id]));
        return stages[ready[id] - 1];
    };
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        for (const NodeId argument : plan.nodes[id].arguments()) {
            ready[id] = std::max(ready[id], ready[argument]);
        }
        const Misses misses = misses_of(plan, layouts, live, id);
        if (misses.index) {
            next_stage(id).indexes.push_back(id);
        }
        if (misses.values) {
            next_stage(id).values.push_back(id);
        }
    }
    stages.resize(std::min(stages.size(), most_stages));
    for (LookAheadStage& stage : stages) {
        find_needed(plan, ready, stage);
    }
    return stages;
}

} // namespace texeldb::detail
