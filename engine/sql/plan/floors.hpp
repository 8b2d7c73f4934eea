#pragma once

#include "sql/plan/graph.hpp"

/// Placing a value of one type exactly among the values of another: column/exact.hpp with nodes.
namespace texeldb::detail::sql {

/// As `Floor`: the greatest value of a type that is not above some other value, and how it fits.
/// A condition that can never hold is empty.
struct Floored {
    NodeId value = 0;
    std::optional<NodeId> above{};
    std::optional<NodeId> below_all{};
};

/// `target` is a `widened` type other than float16. A NaN lies above every integer.
Floored floored(Graph& graph, NodeId x, Type target);

/// `x op y`, or `y op x` if `reversed`, for an `x` that compares directly with `y.value`.
NodeId compare_floored(Graph& graph, Operator op, NodeId x, const Floored& y, bool reversed);

/// A time in another type. A coarser one floors it, and a finer one fails if it lacks the range.
NodeId time_as(Graph& graph, NodeId time, Type type);

/// The least value of a type; for a float, minus infinity.
NodeId least_of(Graph& graph, Type type);

} // namespace texeldb::detail::sql
