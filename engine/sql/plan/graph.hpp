#pragma once

#include "sql/plan/ranges.hpp"
#include "sql/query.hpp"

#include <map>

namespace texeldb::detail::sql {

/// The nodes of a plan in the making. Equal nodes are made once, and constants are folded.
class Graph {
public:
    Graph(const Text& text, const std::vector<Table>& tables)
        : text_(text), tables_(tables), ranges_(plan_, tables) {}
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;

    /// The expression that the next nodes stand for, which errors point at.
    Span here;

    [[nodiscard]] const Text& text() const { return text_; }
    [[nodiscard]] const std::vector<Table>& tables() const { return tables_; }
    [[nodiscard]] std::span<const Node> nodes() const { return plan_.nodes; }
    [[nodiscard]] Type type(NodeId node) const { return plan_.nodes[node].type.element; }
    [[nodiscard]] std::optional<Datum> constant_at(NodeId node) const;
    Range range(NodeId node) { return ranges_.of(node); }

    NodeId add(Node node);
    std::size_t add_list(std::vector<std::uint64_t> ascending_keys);
    NodeId compute(Operator op, Type type, std::vector<NodeId> arguments, std::size_t detail = 0);
    /// The same, but errors point at `span`.
    NodeId compute_for(Span span, Operator op, Type type, std::vector<NodeId> arguments,
                       std::size_t detail = 0);

    NodeId constant(Type type, Datum value) { return add({Constant{value}, type}); }
    NodeId integer(std::int64_t value) {
        return constant(Type::int64, {static_cast<std::uint64_t>(value)});
    }
    NodeId real(Type type, double value) { return constant(type, real_datum(type, value)); }
    NodeId boolean(bool value) { return constant(Type::boolean, {value ? 1U : 0U}); }
    NodeId null(Type type) { return constant(type, null_datum); }

    /// An operator whose result has its arguments' type, and one whose result is a boolean.
    NodeId apply(Operator op, NodeId a, NodeId b) { return compute(op, type(a), {a, b}); }
    NodeId test(Operator op, NodeId a, NodeId b) { return compute(op, Type::boolean, {a, b}); }
    NodeId negation(NodeId a) { return compute(Operator::negation, Type::boolean, {a}); }
    NodeId is_null(NodeId a) { return compute(Operator::is_null, Type::boolean, {a}); }
    /// Joins one condition or more by `both` or `either`.
    NodeId chain(Operator op, std::span<const NodeId> conditions);
    NodeId is_nan(NodeId a);
    NodeId choose(NodeId condition, NodeId then, NodeId otherwise);
    NodeId cast(NodeId a, Type to) { return type(a) == to ? a : compute(Operator::cast, to, {a}); }
    /// Whether the node is an integer that the float type is not known to hold.
    bool may_round(NodeId a, Type real);
    /// One of `math_functions`.
    NodeId function(std::string_view name, std::vector<NodeId> arguments);

    /// Makes the plan that takes these steps (filters and tallies, a filter last) in order, each
    /// after just the nodes that it needs, and then fills the outputs or the groups of `sink`.
    [[nodiscard]] StatementPlan schedule(std::span<const NodeId> steps, Plan sink) const;

private:
    [[nodiscard]] std::optional<NodeId> folded(const Node& node);
    std::optional<Check> check_for(const Node& node);

    const Text& text_;
    const std::vector<Table>& tables_;
    Plan plan_;
    Ranges ranges_;
    std::map<std::string, NodeId> made_;
    std::size_t operations_ = 0;
    std::vector<Check> checks_;
    StatementParts parts_;
};

} // namespace texeldb::detail::sql
