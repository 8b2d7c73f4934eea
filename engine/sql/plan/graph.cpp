#include "sql/plan/graph.hpp"

#include "base/lists.hpp"
#include "column/exact.hpp"
#include "sql/limits.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace texeldb::detail::sql {
namespace {

bool holds_every(Type from, Type to) {
    return !is_float(from) && extremes_of(from).first >= extremes_of(to).first &&
           extremes_of(from).second <= extremes_of(to).second;
}

/// Copies nodes into a plan as they are first needed.
class Scheduler {
public:
    Scheduler(std::span<const Node> nodes, std::span<const Check> checks, StatementPlan& planned)
        : nodes_(nodes), checks_(checks), planned_(planned), placed_(nodes.size()) {}

    NodeId place(NodeId wanted) {
        // A chain of nodes can be thousands long, which is too deep to recurse on a small stack.
        for (std::vector pending{wanted}; !pending.empty();) {
            const NodeId id = pending.back();
            const std::vector<NodeId> arguments = nodes_[id].arguments();
            const auto lacking =
                std::ranges::find_if(arguments, [&](NodeId used) { return !placed_[used]; });
            if (lacking != arguments.end()) {
                pending.push_back(*lacking);
                continue;
            }
            placed_[id] = placed_[id] ? *placed_[id] : copy(nodes_[id]);
            pending.pop_back();
        }
        return *placed_[wanted];
    }

private:
    NodeId copy(Node node) {
        if (const auto* const input = node.as<Input>()) {
            planned_.fields.push_back(input->number);
            return planned_.plan.add_input({node.type});
        }
        std::ranges::for_each(node.references(), [&](NodeId* used) { *used = *placed_[*used]; });
        if (auto* const compute = std::get_if<Compute>(&node.operation);
            compute != nullptr && compute->check) {
            planned_.checks.push_back(checks_[*compute->check]);
            compute->check = planned_.checks.size() - 1;
        }
        return planned_.plan.add(std::move(node));
    }

    std::span<const Node> nodes_;
    std::span<const Check> checks_;
    StatementPlan& planned_;
    std::vector<std::optional<NodeId>> placed_;
};

} // namespace

std::optional<Datum> Graph::constant_at(NodeId node) const {
    const auto* const constant = plan_.nodes[node].as<Constant>();
    return constant != nullptr ? std::optional(constant->value) : std::nullopt;
}

NodeId Graph::add(Node node) {
    const auto [entry, is_new] = made_.try_emplace(node.signature(), plan_.nodes.size());
    if (!is_new) {
        return entry->second;
    }
    const bool is_free = node.as<Constant>() != nullptr || node.as<Input>() != nullptr ||
                         node.as<Cell>() != nullptr || node.as<Placeholder>() != nullptr;
    if (!is_free && ++operations_ > limits::operations) {
        text_.refuse(here, fmt::format("the statement has over {} operations", limits::operations),
                     "pack a long CASE as a table, and join it");
    }
    if (auto* const compute = std::get_if<Compute>(&node.operation)) {
        if (std::optional<Check> check = check_for(node)) {
            compute->check = checks_.size();
            checks_.push_back(std::move(*check));
        }
    }
    return plan_.add(std::move(node));
}

std::size_t Graph::add_list(std::vector<std::uint64_t> ascending_keys) {
    using List = std::vector<std::uint64_t>;
    return find_or_add(parts_.lists, std::make_shared<List>(std::move(ascending_keys)),
                       [](const auto& list) -> const List& { return *list; });
}

std::optional<Check> Graph::check_for(const Node& node) {
    const Operation operation = plan_.operation_of(node);
    const std::vector<NodeId>& arguments = node.as<Compute>()->arguments;
    const Type result = operation.type;
    if (operation.op == Operator::known_string) {
        return Check{here, "this is a code that stands for no string of the pack",
                     "such strings lose their text on the device, so give them from the host"};
    }
    if (operation.op == Operator::address) {
        return Check{here, "a string here is neither an IPv4 address nor a telephone number",
                     "leave such rows out with WHERE or CASE; or if they are IPv6 addresses, give "
                     "the column the type ip"};
    }
    if (operation.op == Operator::cast && operation.detail == exactly) {
        return Check{here,
                     fmt::format("an integer here would be rounded to a {}", to_string(result)),
                     "keep to integers, or CAST it AS DOUBLE to round it"};
    }
    if (operation.op == Operator::floor && (operation.detail & fails_if_blurred) != 0) {
        return Check{here,
                     "a float here is too large for a key: " + why_blurred(operation.operands[0]),
                     "give integers, from a source that has all their digits"};
    }
    if (is_float(result) || result == Type::boolean) {
        return std::nullopt;
    }
    if (operation.op == Operator::cast && !holds_every(operation.operands[0], result) &&
        !ranges_.unchecked(node).fits(result)) {
        return Check{here, fmt::format("a value does not fit in {}", to_string(result)),
                     "cast it to a wider type, or leave such rows out with WHERE or CASE"};
    }
    const bool may_overflow =
        operation.op == Operator::quotient
            ? range(arguments[0]).holds(-0x1p63) && range(arguments[1]).holds(-1)
            : operation.op <= Operator::multiply && !ranges_.unchecked(node).fits(result);
    if (may_overflow) {
        return Check{here, fmt::format("integer overflow in {}", to_string(result)),
                     "CAST an operand AS DOUBLE to compute with floats"};
    }
    return std::nullopt;
}

std::optional<NodeId> Graph::folded(const Node& node) {
    const Compute& compute = *node.as<Compute>();
    std::vector<Datum> values;
    for (const NodeId argument : compute.arguments) {
        if (const std::optional<Datum> value = constant_at(argument)) {
            values.push_back(*value);
        }
    }
    if (values.size() != compute.arguments.size() || !needs_only_arguments(compute.op)) {
        return std::nullopt;
    }
    // A failure is left for the run, in which it may lie in a branch that is never taken.
    Operation operation = plan_.operation_of(node);
    operation.fault = 1;
    const Datum value = operation.apply(values);
    return value.fault == 0 ? std::optional(constant(operation.type, value)) : std::nullopt;
}

NodeId Graph::compute(Operator op, Type type, std::vector<NodeId> arguments, std::size_t detail) {
    Node node{Compute{op, std::move(arguments), detail}, type};
    const std::optional<NodeId> constant = folded(node);
    return constant ? *constant : add(std::move(node));
}

NodeId Graph::compute_for(Span span, Operator op, Type type, std::vector<NodeId> arguments,
                          std::size_t detail) {
    const Span outer = std::exchange(here, span);
    const NodeId node = compute(op, type, std::move(arguments), detail);
    here = outer;
    return node;
}

NodeId Graph::chain(Operator op, std::span<const NodeId> conditions) {
    return std::accumulate(conditions.begin() + 1, conditions.end(), conditions[0],
                           [&](NodeId a, NodeId b) { return test(op, a, b); });
}

NodeId Graph::is_nan(NodeId a) {
    return test(Operator::equal, a, real(type(a), std::numeric_limits<double>::quiet_NaN()));
}

NodeId Graph::choose(NodeId condition, NodeId then, NodeId otherwise) {
    if (const std::optional<Datum> known = constant_at(condition)) {
        return known->is_true() ? then : otherwise;
    }
    return compute(Operator::choose, type(then), {condition, then, otherwise});
}

bool Graph::may_round(NodeId a, Type real) {
    return is_integer(type(a)) && std::max(-range(a).least, range(a).greatest) > whole_limit(real);
}

NodeId Graph::function(std::string_view name, std::vector<NodeId> arguments) {
    const std::span known = math_functions();
    const auto place = std::ranges::find(known, name, &MathFunction::name) - known.begin();
    const Type real = type(arguments[0]);
    return compute(Operator::function, real, std::move(arguments), static_cast<std::size_t>(place));
}

StatementPlan Graph::schedule(std::span<const NodeId> steps, Plan sink) const {
    StatementPlan planned{.plan = std::move(sink)};
    Plan& plan = planned.plan;
    Scheduler scheduler(plan_.nodes, checks_, planned);
    StatementParts parts = parts_;
    for (const NodeId step : steps) {
        const NodeId placed = scheduler.place(step);
        parts.kept =
            plan.nodes[placed].as<Filter>() != nullptr ? std::max(parts.kept, placed) : parts.kept;
    }
    const auto place = [&](auto& part) { part.node = scheduler.place(part.node); };
    std::ranges::for_each(plan.outputs, place);
    if (plan.groups) {
        std::ranges::for_each(plan.groups->keys, place);
        std::ranges::for_each(plan.groups->measures, place);
    }
    for (const Node& node : plan.nodes) {
        plan.reporting.joins += node.as<Tally>() != nullptr ? 1 : 0;
        if (const auto* const placeholder = node.as<Placeholder>()) {
            parts.placeholders = std::max(parts.placeholders, placeholder->number + 1);
        }
    }
    plan.reporting.checks = planned.checks.size();
    plan.statement = std::move(parts);
    return planned;
}

bool StatementPlan::needs_every_string(std::size_t input) const {
    return std::ranges::any_of(plan.nodes, [&](const Node& node) {
        const auto* const compute = node.as<Compute>();
        return compute != nullptr && compute->op == Operator::known_string &&
               plan.nodes[compute->arguments[0]].as<Input>()->number == input;
    });
}

} // namespace texeldb::detail::sql
