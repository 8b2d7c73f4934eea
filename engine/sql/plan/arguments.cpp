#include "sql/plan/arguments.hpp"

#include "column/exact.hpp"
#include "sql/plan/identifiers.hpp"

namespace texeldb::detail::sql {
namespace {

bool holds_floats(const Typing& typing, const Term& term) {
    return is_float(typing.own_type(term).value_or(Type::int64));
}

} // namespace

std::vector<NodeId> key_argument(Typing& typing, const Term& term, const Parameter& parameter) {
    if (is_128_bit(parameter.type)) {
        return halves_of(typing, term, parameter.type);
    }
    Graph& graph = typing.graph;
    const Type type = typing.own_type(term) || parameter.type != Type::boolean
                          ? widened(parameter.type)
                          : Type::boolean;
    if (is_integer(type)) {
        typing.match_with_integers(term);
    }
    if (is_integer(type) && holds_floats(typing, term) && !term.is_written()) {
        return {graph.compute_for(term.span, Operator::floor, type, {term.node},
                                  as_key | fails_if_blurred)};
    }
    const Floored floor = typing.floored(term, type);
    NodeId key = floor.value;
    for (const std::optional<NodeId> inexact : {floor.above, floor.below_all}) {
        key = inexact ? graph.choose(*inexact, graph.null(graph.type(key)), key) : key;
    }
    return {key};
}

Sought value_argument(Typing& typing, const Term& term, const TableData& table,
                      Direction direction) {
    if (table.addresses) {
        return {halves_of(typing, term, Type::ip)};
    }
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
        return {{floor.value}, floor.above};
    }
    if (direction == Direction::backward) {
        return {{graph.choose(*floor.below_all, graph.null(graph.type(floor.value)), floor.value)},
                floor.above};
    }
    const NodeId above = graph.cast(floor.above.value_or(graph.boolean(false)), Type::int8);
    return {{floor.value},
            graph.choose(*floor.below_all, graph.constant(Type::int8, {~std::uint64_t{0}}), above)};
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
