#pragma once

#include "sql/graph.hpp"

namespace texeldb::detail::sql {

/// An expression's value. All but a typed one adapt to the types that they meet.
struct Term {
    enum class Kind : std::uint8_t {
        typed,
        number,     ///< A literal. Its node is an int64, a uint64 or a float64.
        scientific, ///< One with an exponent, which DuckDB compares as a float64.
        text,
        null,
        placeholder,
    };

    Kind kind = Kind::typed;
    Span span{};
    NodeId node = 0;
    std::string_view text{};
    std::size_t placeholder = 0;
    std::optional<std::size_t> field{}; ///< If it is a column of the input, as it is.

    [[nodiscard]] bool has_node() const { return kind <= Kind::scientific; }
    [[nodiscard]] bool is_number() const { return has_node() && kind != Kind::typed; }
};

/// Thrown when a field of the input turns out to need another type. Planning then starts again.
struct Retype : std::exception {
    Retype(std::size_t its_field, Type its_type) : field(its_field), type(its_type) {}

    std::size_t field;
    Type type;
};

/// What all the expressions of a statement share.
struct Declarations {
    const Schema& input;
    const Dictionary& dictionary;
    Dictionary& literals;
    std::vector<std::optional<Type>> parameters;
};

/// The rules by which terms of different types meet. docs/sql.md has the table.
class Typing {
public:
    Typing(Graph& its_graph, Declarations& declarations)
        : graph(its_graph), declarations_(declarations) {}

    Graph& graph;

    /// A term for the expression in hand.
    [[nodiscard]] Term typed(NodeId node) const { return {Term::Kind::typed, graph.here, node}; }
    /// Empty for a term that takes whatever type it meets. Refuses a vector.
    [[nodiscard]] std::optional<Type> own_type(const Term& term) const;
    /// The type in which they can be computed with; `otherwise` if none of them has one.
    [[nodiscard]] Type common_type(std::span<const Term> terms,
                                   std::optional<Type> otherwise) const;
    /// The same, for terms that must be numbers.
    [[nodiscard]] Type number_type(std::span<const Term> terms,
                                   std::optional<Type> otherwise) const;

    /// The term in its own type, a vector too.
    NodeId value(const Term& term);
    /// The same where only its being null matters.
    NodeId presence(const Term& term) { return term.has_node() ? term.node : value(term); }
    /// Converts among numbers and booleans, or among times.
    NodeId as(const Term& term, Type type);
    NodeId condition(const Term& term);
    /// Refuses a term that does not compare with the type, unless it can be given another.
    void require_comparable(const Term& term, Type type) const;

    /// Nodes for the two sides of a comparison.
    std::array<NodeId, 2> comparands(const Term& a, const Term& b, bool ordered);
    /// `symbol` is one of = <> < <= > >=.
    NodeId compare(std::string_view symbol, const Term& a, const Term& b);
    /// Strings as their ranks, and anything else as it is.
    NodeId orderable(NodeId node);

private:
    [[nodiscard]] const Field* field_of(const Term& term) const;
    [[nodiscard]] Type integer_type(std::span<const Term> terms) const;
    [[nodiscard]] bool is_in_pack(const Term& term) const;
    [[nodiscard]] std::optional<double> literal_among_integers(const Term& literal,
                                                               const Term& other) const;
    NodeId literal_as(const Term& term, Type type);
    NodeId time_as(NodeId time, Type type);

    Declarations& declarations_;
};

} // namespace texeldb::detail::sql
