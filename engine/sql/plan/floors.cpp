#include "sql/plan/floors.hpp"

#include "column/exact.hpp"

#include <limits>

namespace texeldb::detail::sql {
namespace {

/// `within`, or the end of its type that the value lies beyond.
NodeId clamped(Graph& graph, NodeId too_low, NodeId too_high, NodeId within) {
    const Type type = graph.type(within);
    const NodeId greatest = graph.constant(type, {extremes_of(type).second});
    const NodeId not_too_high = graph.choose(too_high, greatest, within);
    return graph.choose(too_low, least_of(graph, type), not_too_high);
}

Floored from_floor(Graph& graph, Floor floor, Type target) {
    const auto true_for = [&](Floor::Fit fit) {
        return floor.fit == fit ? std::optional(graph.boolean(true)) : std::nullopt;
    };
    return {graph.constant(target, datum_at({target, &floor.bits, 1}, 0)),
            true_for(Floor::Fit::above), true_for(Floor::Fit::below_all)};
}

Floored time_to_time(Graph& graph, NodeId x, Type target) {
    const Type source = graph.type(x);
    const NodeId ticks = graph.cast(x, Type::int64);
    const NodeId moved = time_as(graph, x, target);
    if (finer(source, target) == source) {
        const NodeId step = graph.integer(tick_nanoseconds(target) / tick_nanoseconds(source));
        const NodeId rest = graph.apply(Operator::remainder, ticks, step);
        return {moved, graph.differ(rest, graph.integer(0))};
    }
    const std::int64_t reach = std::numeric_limits<std::int64_t>::max() /
                               (tick_nanoseconds(source) / tick_nanoseconds(target));
    const NodeId too_low = graph.test(Operator::less, ticks, graph.integer(-reach));
    const NodeId too_high = graph.test(Operator::less, graph.integer(reach), ticks);
    return {clamped(graph, too_low, too_high, moved), too_high, too_low};
}

Floored integer_to_integer(Graph& graph, NodeId x, Type target) {
    const NodeId greatest = graph.constant(target, {extremes_of(target).second});
    const NodeId too_low = graph.test(Operator::less, x, least_of(graph, target));
    const NodeId too_high = graph.test(Operator::less, greatest, x);
    return {clamped(graph, too_low, too_high, graph.cast(x, target)), too_high, too_low};
}

Floored float_to_integer(Graph& graph, NodeId x, Type target) {
    const Type source = graph.type(x);
    const Range range = Range::of(target);
    const NodeId whole = graph.function("floor", {x});
    const NodeId too_low = graph.test(Operator::less, x, graph.real(source, range.least));
    const NodeId too_high = graph.test(Operator::less_equal, graph.real(source, range.greatest), x);
    const NodeId inexact = graph.test(Operator::either, too_high, graph.differ(x, whole));
    return {clamped(graph, too_low, too_high, graph.cast(whole, target)),
            graph.test(Operator::both, inexact, graph.negation(too_low)), too_low};
}

/// For a number that the float type may have to round.
Floored number_to_float(Graph& graph, NodeId x, Type target) {
    const NodeId nearest = graph.cast(x, target);
    const Floored back = floored(graph, nearest, graph.type(x));
    const NodeId rounded_up = compare_floored(graph, Operator::less, x, back, false);
    const NodeId lower = graph.compute(Operator::previous, target, {nearest});
    return {graph.choose(rounded_up, lower, nearest),
            graph.negation(compare_floored(graph, Operator::equal, x, back, false))};
}

} // namespace

NodeId least_of(Graph& graph, Type type) {
    return is_float(type)
               ? graph.real(type, -std::numeric_limits<double>::infinity())
               : graph.constant(type, {static_cast<std::uint64_t>(extremes_of(type).first)});
}

NodeId time_as(Graph& graph, NodeId time, Type type) {
    const std::int64_t from = tick_nanoseconds(graph.type(time));
    const std::int64_t to = tick_nanoseconds(type);
    if (from == to) {
        return time;
    }
    const NodeId ticks = graph.cast(time, Type::int64);
    return graph.cast(from < to
                          ? graph.apply(Operator::floor_quotient, ticks, graph.integer(to / from))
                          : graph.apply(Operator::multiply, ticks, graph.integer(from / to)),
                      type);
}

Floored floored(Graph& graph, NodeId x, Type target) {
    const Type source = graph.type(x);
    if (widened(source) == target) {
        return {x};
    }
    if (const std::optional<Datum> known = graph.constant_at(x); known && !known->null) {
        const Floor floor = floor_in(target, {source, &known->bits, 1}, 0);
        if (floor.fit != Floor::Fit::nan) {
            return from_floor(graph, floor, target);
        }
        if (is_float(target)) {
            return {graph.cast(x, target)};
        }
    }
    if (is_time(target)) {
        return time_to_time(graph, x, target);
    }
    const NodeId wide = graph.cast(x, source == Type::float16 ? Type::float32 : widened(source));
    if (is_float(target)) {
        return source == Type::float64 || graph.may_round(x, target)
                   ? number_to_float(graph, wide, target)
                   : Floored{graph.cast(wide, target)};
    }
    if (is_unsigned(source) && is_unsigned(target)) {
        return {graph.cast(x, target)};
    }
    return (is_float(source) ? float_to_integer : integer_to_integer)(graph, wide, target);
}

NodeId compare_floored(Graph& graph, Operator op, NodeId x, const Floored& y, bool reversed) {
    const auto test = [&](Operator how) {
        return reversed ? graph.test(how, y.value, x) : graph.test(how, x, y.value);
    };
    // Like any comparison, it is null where x is.
    const auto always = [&](bool truth) {
        return graph.test(truth ? Operator::less_equal : Operator::less, x, x);
    };
    NodeId result = test(op);
    if (y.above) {
        const NodeId if_above = op == Operator::equal ? always(false)
                                : reversed            ? test(Operator::less)
                                                      : test(Operator::less_equal);
        result = if_above == result ? result : graph.choose(*y.above, if_above, result);
    }
    return y.below_all
               ? graph.choose(*y.below_all, always(reversed && op != Operator::equal), result)
               : result;
}

} // namespace texeldb::detail::sql
