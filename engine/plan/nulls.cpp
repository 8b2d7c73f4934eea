#include "plan/nulls.hpp"

#include <algorithm>
#include <set>

namespace texeldb::detail {
namespace {

/// Whether the node is null wherever an argument is.
bool passes_nulls_on(const Node& node) {
    const auto* const compute = node.as<Compute>();
    return compute == nullptr || (!is_lazy(compute->op) && compute->op != Operator::is_null);
}

/// Whether the node can be null although no argument is.
bool makes_nulls(const Plan& plan, const Node& node, const std::vector<Table>& tables) {
    const auto table = [&](NodeId id) { return tables[plan.table_of(id)].data(); };
    return std::visit(
        Overloaded{
            [&](const Input& op) { return plan.inputs[op.number].nullable; },
            [&](const Cell& op) { return !table(op.match)->columns[op.column].nulls().empty(); },
            [&](const Channel& op) { return bool{table(op.sample)->lattice.has_holes[op.column]}; },
            [](const Coordinate&) { return false; },
            [](const Constant& op) { return op.value.null; }, [](const Position&) { return false; },
            [&](const Compute& op) {
                if (op.op != Operator::quotient && op.op != Operator::remainder) {
                    return op.op == Operator::floor && op.detail != 0;
                }
                const auto* const divisor = plan.nodes[op.arguments[1]].as<Constant>();
                return divisor == nullptr || divisor->value.bits == 0;
            },
            [](const auto&) { return true; }},
        node.operation);
}

/// For each node, whether the filters drop every row in which it is null.
std::vector<bool> demanded_values(const Plan& plan) {
    std::vector<bool> demanded(plan.nodes.size());
    for (NodeId id = plan.nodes.size(); id-- > 0;) {
        const Node& node = plan.nodes[id];
        if (const auto* const filter = node.as<Filter>()) {
            demanded[filter->condition] = true;
            const auto* const outer = plan.nodes[filter->condition].as<Compute>();
            const auto* const inner = outer != nullptr && outer->op == Operator::negation
                                          ? plan.nodes[outer->arguments[0]].as<Compute>()
                                          : nullptr;
            if (inner != nullptr && inner->op == Operator::is_null) {
                demanded[inner->arguments[0]] = true;
            }
        } else if (demanded[id] && passes_nulls_on(node)) {
            std::ranges::for_each(node.arguments(), [&](NodeId used) { demanded[used] = true; });
        }
    }
    return demanded;
}

/// The first node that is null exactly where this one is; empty if it never is.
using NullSource = std::optional<NodeId>;

NullSource inherited_source(const Plan& plan, NodeId id, std::span<const NullSource> sources) {
    const Node& node = plan.nodes[id];
    const auto* const compute = node.as<Compute>();
    std::vector<NodeId> arguments = node.arguments();
    if (compute != nullptr && compute->op == Operator::choose) {
        arguments.erase(arguments.begin());
    }
    std::set<NullSource> distinct;
    std::ranges::for_each(arguments, [&](NodeId used) { distinct.insert(sources[used]); });
    const bool some_never_null = distinct.erase(std::nullopt) != 0;
    if (distinct.empty() ||
        (compute != nullptr && (compute->op == Operator::is_null ||
                                (compute->op == Operator::coalesce && some_never_null)))) {
        return std::nullopt;
    }
    return distinct.size() == 1 && passes_nulls_on(node) ? *distinct.begin() : id;
}

} // namespace

void settle_nulls(Plan& plan, const std::vector<Table>& tables) {
    const std::vector<bool> demanded = demanded_values(plan);
    std::vector<NullSource> sources(plan.nodes.size());
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        if (!demanded[id]) {
            sources[id] = makes_nulls(plan, plan.nodes[id], tables)
                              ? id
                              : inherited_source(plan, id, sources);
        }
    }
    if (plan.groups) {
        const auto settle = [&](auto& part) { part.nullable = sources[part.node].has_value(); };
        std::ranges::for_each(plan.groups->keys, settle);
        std::ranges::for_each(plan.groups->measures, settle);
        return;
    }
    plan.masks.assign(can_drop_rows(plan) ? 1 : 0, plan.statement->kept);
    for (Output& output : std::exchange(plan.outputs, {})) {
        if (const NullSource source = sources[output.node]) {
            plan.add_output(std::move(output.name), output.node, output.type, *source);
        } else {
            plan.outputs.push_back(
                {std::move(output.name), output.node, output.type, Output::no_mask});
        }
    }
}

bool can_drop_rows(const Plan& plan) {
    return std::ranges::any_of(plan.nodes, [&](const Node& node) {
        const auto* const filter = node.as<Filter>();
        const auto* const constant =
            filter != nullptr ? plan.nodes[filter->condition].as<Constant>() : nullptr;
        return filter != nullptr && (constant == nullptr || !constant->value.is_true());
    });
}

} // namespace texeldb::detail
