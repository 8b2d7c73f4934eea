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

/// The steps of that length from 1970 to a time, rounded down. It fails if there are too many.
NodeId count_time(Graph& graph, NodeId time, std::int64_t nanoseconds);

} // namespace texeldb::detail::sql
