#include "sql/plan/arguments.hpp"

#include "column/exact.hpp"

#include <cmath>

namespace texeldb::detail::sql {
namespace {

bool holds_floats(const Typing& typing, const Term& term) {
    return is_float(typing.own_type(term).value_or(Type::int64));
}

} // namespace

NodeId key_argument(Typing& typing, const Term& term, const Parameter& parameter) {
    Graph& graph = typing.graph;
    const Type type = typing.own_type(term) || parameter.type != Type::boolean
                          ? widened(parameter.type)
                          : Type::boolean;
    if (is_integer(type)) {
        typing.match_with_integers(term);
    }
    if (is_integer(type) && holds_floats(typing, term) && !term.is_written()) {
        return graph.compute_for(term.span, Operator::floor, type, {term.node},
                                 as_key | fails_if_blurred);
    }
    const Floored floor = typing.floored(term, type);
    NodeId key = floor.value;
    for (const std::optional<NodeId> inexact : {floor.above, floor.below_all}) {
        key = inexact ? graph.choose(*inexact, graph.null(graph.type(key)), key) : key;
    }
    return key;
}

Sought value_argument(Typing& typing, const Term& term, const TableData& table) {
    Graph& graph = typing.graph;
    const Type type = widened(table.searched_column().type().element);
    if (is_integer(type)) {
        typing.match_with_integers(term);
    }
    Floored floor = typing.floored(term, type);
    if (is_integer(type) && holds_floats(typing, term)) {
        const NodeId x = typing.as(term, typing.number_type({&term, 1}, std::nullopt));
        floor.value = graph.choose(graph.is_nan(x), graph.null(type), floor.value);
    }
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
    const Datum least = is_float(type) ? real_datum(type, -HUGE_VAL)
                                       : Datum{static_cast<std::uint64_t>(extremes_of(type).first)};
    const NodeId is_least = graph.test(Operator::equal, x, graph.constant(type, least));
    const NodeId stepped = graph.choose(is_least, graph.null(type), lower);
    return {sought.just_above ? graph.choose(*sought.just_above, x, stepped) : stepped};
}

NodeId coordinate_argument(Typing& typing, const Term& term, std::size_t table, std::size_t axis) {
    Graph& graph = typing.graph;
    const TableData& grid = *graph.tables()[table].data();
    const bool takes_times = grid.definition.axes[axis].time.has_value();
    const std::optional<Type> own = typing.own_type(term);
    const Type number = own == Type::float32 ? Type::float32 : Type::float64;
    const bool is_a_time = takes_times && (!own || is_time(*own));
    const Type source = is_a_time ? typing.time_type(term) : number;
    const NodeId given = typing.as(term, source);
    return Coordinate::is_needed(grid, axis, source)
               ? graph.add({Coordinate{table, axis, given}, Type::float64})
               : given;
}

} // namespace texeldb::detail::sql
