#include "sql/plan/floors.hpp"

#include "column/exact.hpp"

namespace texeldb::detail::sql {

NodeId count_time(Graph& graph, NodeId time, std::int64_t nanoseconds) {
    const std::int64_t tick = tick_nanoseconds(graph.type(time));
    const NodeId ticks = graph.cast(time, Type::int64);
    if (tick == nanoseconds) {
        return ticks;
    }
    return tick < nanoseconds
               ? graph.apply(Operator::floor_quotient, ticks, graph.integer(nanoseconds / tick))
               : graph.apply(Operator::multiply, ticks, graph.integer(tick / nanoseconds));
}

Floored floored(Graph& graph, NodeId x, Type target) {
    const Type source = graph.type(x);
    if (widened(source) == target) {
        return {x};
    }
    const bool holds_every_value = is_float(target)
                                       ? source != Type::float64 && !graph.may_round(x, target)
                                       : is_unsigned(source) && is_unsigned(target);
    if (holds_every_value) {
        return {graph.cast(x, target)};
    }
    const NodeId floor = graph.compute(Operator::floor, target, {x});
    const auto if_it_fits = [&](std::size_t ways) {
        const NodeId test = graph.compute(Operator::fit, Type::boolean, {x, floor}, ways);
        const std::optional<Datum> known = graph.constant_at(test);
        return known && !known->is_true() ? std::nullopt : std::optional(test);
    };
    using enum Floor::Fit;
    return is_float(target)
               ? Floored{floor, if_it_fits(fits(above))}
               : Floored{floor, if_it_fits(fits(above, nan)), if_it_fits(fits(below_all))};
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
