#include "sql/arguments.hpp"

#include "query/adapter.hpp"
#include "query/coordinate_map.hpp"
#include "table/exact.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texeldb::detail::sql {
namespace {

/// As `Floor`: the greatest value of a type that is not above a term, and how it fits.
struct Floored {
    NodeId value = 0;
    std::optional<NodeId> above{};
    std::optional<NodeId> below_all{};
};

NodeId differ(Graph& graph, NodeId a, NodeId b) {
    return graph.negation(graph.test(Operator::equal, a, b));
}

NodeId least_of(Graph& graph, Type type) {
    return is_float(type)
               ? graph.real(type, -std::numeric_limits<double>::infinity())
               : graph.constant(type, {static_cast<std::uint64_t>(extremes_of(type).first)});
}

Floored floored_to_float32(Graph& graph, NodeId x) {
    const NodeId nearest = graph.cast(x, Type::float32);
    const NodeId back = graph.cast(nearest, Type::float64);
    const NodeId lower = graph.compute(Operator::previous, Type::float32, {nearest});
    return {graph.choose(graph.test(Operator::less, x, back), lower, nearest),
            differ(graph, x, back)};
}

Floored floored_to_integer(Graph& graph, NodeId x, Type target) {
    const NodeId least = least_of(graph, target);
    const NodeId greatest = graph.constant(target, {extremes_of(target).second});
    const auto clamped = [&](NodeId too_low, NodeId too_high, NodeId whole) {
        const NodeId within = graph.choose(too_high, greatest, graph.cast(whole, target));
        return graph.choose(too_low, least, within);
    };
    const Type source = graph.type(x);
    if (!is_float(source)) {
        const NodeId too_low = graph.test(Operator::less, x, least);
        const NodeId too_high = graph.test(Operator::less, greatest, x);
        return {clamped(too_low, too_high, x), too_high, too_low};
    }
    const Range range = Range::of(target);
    const NodeId whole = graph.function("floor", {x});
    const NodeId too_low = graph.test(Operator::less, x, graph.real(source, range.least));
    const NodeId too_high = graph.test(Operator::less_equal, graph.real(source, range.greatest), x);
    const NodeId value = clamped(too_low, too_high, whole);
    const NodeId inexact = graph.test(Operator::either, too_high, differ(graph, x, whole));
    const NodeId no_value = graph.null(target);
    return {graph.choose(graph.is_nan(x), no_value, value),
            graph.test(Operator::both, inexact, graph.negation(too_low)), too_low};
}

Floored floored(Typing& typing, const Term& term, Type table_type) {
    Graph& graph = typing.graph;
    const Type target =
        table_type == Type::boolean && !typing.own_type(term) ? table_type : widened(table_type);
    typing.require_comparable(term, target);
    const Type source = typing.own_type(term).value_or(target);
    if (term.has_node() && widened(source) == target) {
        return {term.node};
    }
    if (source == Type::timestamp && target == Type::date) {
        const NodeId day = typing.as(term, target);
        return {day, differ(graph, typing.as(typing.typed(day), source), term.node)};
    }
    if (source == Type::float64 && target == Type::float32 && term.kind != Term::Kind::number) {
        return floored_to_float32(graph, term.node);
    }
    if (!is_integer(target) || source == target || (is_unsigned(source) && is_unsigned(target))) {
        return {typing.as(term, target)};
    }
    const Type computed = source == Type::float16 ? Type::float32 : widened(source);
    return floored_to_integer(graph, typing.as(term, computed), target);
}

std::vector<std::uint64_t> keys_of(std::span<const double> ascending) {
    std::vector<std::uint64_t> keys(ascending.size());
    std::ranges::transform(ascending, keys.begin(), [](double value) {
        return order_key(Type::float64, real_datum(Type::float64, value));
    });
    return keys;
}

} // namespace

NodeId key_argument(Typing& typing, const Term& term, const Parameter& parameter) {
    Graph& graph = typing.graph;
    const Floored floor = floored(typing, term, parameter.type);
    NodeId key = floor.value;
    for (const std::optional<NodeId> inexact : {floor.above, floor.below_all}) {
        key = inexact ? graph.choose(*inexact, graph.null(graph.type(key)), key) : key;
    }
    return key;
}

Sought value_argument(Typing& typing, const Term& term, const TableData& table) {
    Graph& graph = typing.graph;
    const Floored floor = floored(typing, term, table.searched_column().type().element);
    if (!floor.below_all || least_is_no_bound(table)) {
        return {floor.value, floor.above};
    }
    return {graph.choose(*floor.below_all, graph.null(graph.type(floor.value)), floor.value),
            floor.above};
}

Sought just_below(Graph& graph, const Sought& sought) {
    const Type type = widened(graph.type(sought.value));
    const NodeId x = graph.cast(sought.value, type);
    const Type counted = is_time(type) ? Type::int64 : type;
    const NodeId lower = is_float(type)
                             ? graph.compute(Operator::previous, type, {x})
                             : graph.cast(graph.apply(Operator::subtract, graph.cast(x, counted),
                                                      graph.constant(counted, {1})),
                                          type);
    const NodeId is_least = graph.test(Operator::equal, x, least_of(graph, type));
    const NodeId stepped = graph.choose(is_least, graph.null(type), lower);
    return {sought.just_above ? graph.choose(*sought.just_above, x, stepped) : stepped};
}

NodeId coordinate_argument(Typing& typing, const Term& term, std::size_t table, std::size_t axis) {
    Graph& graph = typing.graph;
    const TableData& grid = *graph.tables()[table].data();
    const AxisKnots& knots = grid.lattice.axes[axis];
    const bool takes_times = grid.definition.axes[axis].time.has_value();
    Type source = typing.own_type(term).value_or(takes_times ? Type::timestamp : Type::float64);
    source = takes_times && is_time(source)                       ? Type::timestamp
             : source == Type::float16 || source == Type::float32 ? Type::float32
                                                                  : Type::float64;

    const Type real = grid.real_type();
    const CoordinateMap map(grid, axis);
    const bool only_rounds = real == Type::float32 && knots.origin == 0 && !is_time(source) &&
                             !map.wraps() && !map.minds_steps();
    const bool is_whole = is_integer(typing.own_type(term).value_or(source));
    if ((source == real && knots.origin == 0) || (only_rounds && is_whole)) {
        return typing.as(term, real);
    }
    const auto list_if = [&](bool needed, std::span<const double> values) {
        return graph.add_list(keys_of(values.first(needed ? values.size() : 0)));
    };
    return graph.add(
        {Coordinate{table, axis, typing.as(term, source), list_if(map.minds_steps(), knots.steps),
                    list_if(source == Type::float32, grid.exact_nodes(axis)), !only_rounds},
         real});
}

} // namespace texeldb::detail::sql
