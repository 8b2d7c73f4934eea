#include "sql/plan/identifiers.hpp"

#include "base/addresses.hpp"
#include "sql/plan/arguments.hpp"
#include "sql/plan/literals.hpp"

namespace texeldb::detail::sql {
namespace {

std::vector<NodeId> halves_of_text(Graph& graph, const Term& term, Type type) {
    const std::optional<Uint128> read = read_128_bits(type, term.text);
    if (!read) {
        graph.text().reject(term.span, fmt::format("this is not {}", name_of_128_bits(type)),
                            spelling_of(type));
    }
    return {graph.constant(Type::uint64, {read->high}), graph.constant(Type::uint64, {read->low})};
}

/// The node that `Operator::half` takes.
NodeId whole_of(Typing& typing, const Term& term, Type type) {
    Graph& graph = typing.graph;
    const ColumnType own = graph.nodes()[term.node].type;
    if (own == type) {
        return term.node;
    }
    if (const Field* const field = typing.field_of(term)) {
        if (own == Type::string && !field->untyped) {
            return graph.add({Input{*term.field}, type}); // A run reads the text as it comes.
        }
        if (field->untyped) {
            throw Retype(*term.field, Type::string);
        }
    }
    if (type != Type::ip || !is_integer(own.element) || own.is_vector()) {
        graph.text().reject(
            term.span,
            fmt::format("this is {}, but {} is needed here", to_string(own), to_string(type)),
            fmt::format("give the column the type {} when it is read", to_string(type)));
    }
    return key_argument(typing, term, {.type = Type::uint64})[0];
}

} // namespace

std::optional<Type> type_of_128_bits(const Typing& typing, const Term& term) {
    return term.has_node() && is_128_bit(typing.graph.type(term.node))
               ? std::optional(typing.graph.type(term.node))
               : std::nullopt;
}

std::vector<NodeId> halves_of(Typing& typing, const Term& term, Type type) {
    Graph& graph = typing.graph;
    switch (term.kind) {
    case Term::Kind::null:
        return {graph.null(Type::uint64), graph.null(Type::uint64)};
    case Term::Kind::text:
        return halves_of_text(graph, term, type);
    case Term::Kind::placeholder:
        return {typing.slot(term, type, Slot::Part::high),
                typing.slot(term, type, Slot::Part::low)};
    default:
        const NodeId whole = whole_of(typing, term, type);
        return {graph.compute(Operator::half, Type::uint64, {whole}, 0),
                graph.compute(Operator::half, Type::uint64, {whole}, 1)};
    }
}

NodeId compare_128_bits(Typing& typing, Operator op, const Term& a, const Term& b, Type type) {
    Graph& graph = typing.graph;
    const std::vector<NodeId> x = halves_of(typing, a, type);
    const std::vector<NodeId> y = halves_of(typing, b, type);
    return graph.choose(graph.test(Operator::equal, x[0], y[0]), graph.test(op, x[1], y[1]),
                        graph.test(op, x[0], y[0]));
}

} // namespace texeldb::detail::sql
