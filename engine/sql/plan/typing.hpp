#pragma once

#include "sql/plan/floors.hpp"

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
    std::string_view text{}; ///< Also of a number, unless it was worked out from others.
    std::size_t placeholder = 0;
    std::optional<std::size_t> field{}; ///< If it is a column of the input, as it is.

    [[nodiscard]] bool has_node() const { return kind <= Kind::scientific; }
    [[nodiscard]] bool is_number() const { return has_node() && kind != Kind::typed; }
    [[nodiscard]] bool is_written() const { return is_number() && !text.empty(); }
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
    std::set<std::size_t>& matched;         ///< As `Query::matched`.
    std::vector<std::optional<Slot>> slots; ///< As `Query::slots`.
};

/// The rules by which terms of different types meet. docs/sql.md has the table.
class Typing {
public:
    Typing(Graph& its_graph, Declarations& declarations)
        : graph(its_graph), declarations_(declarations) {}

    Graph& graph;

    /// A term for the expression in hand.
    [[nodiscard]] Term typed(NodeId node) const { return {Term::Kind::typed, graph.here, node}; }
    /// Empty for a term that takes whatever type it meets. Refuses a vector, and 128 bits.
    [[nodiscard]] std::optional<Type> own_type(const Term& term) const;
    /// The type in which they can be computed with; `otherwise` if none of them has one.
    [[nodiscard]] Type common_type(std::span<const Term> terms,
                                   std::optional<Type> otherwise) const;
    /// The same, for terms that must be numbers.
    [[nodiscard]] Type number_type(std::span<const Term> terms,
                                   std::optional<Type> otherwise) const;
    /// The same, for terms of which one is the result: float32 only if it holds their integers.
    [[nodiscard]] Type choice_type(std::span<const Term> terms) const;
    /// A time's own type, or the coarsest that holds what a text spells.
    [[nodiscard]] Type time_type(const Term& term, Type otherwise = Type::timestamp) const;

    /// A literal for a number that `read_value` gave.
    [[nodiscard]] Term literal(const Value& number, Span span) const;
    /// Whether the term is a literal with a point or an exponent, as it was written.
    [[nodiscard]] bool is_decimal(const Term& term) const;

    /// The term in its own type, a vector too.
    NodeId value(const Term& term);
    /// The same where only its being null matters.
    NodeId presence(const Term& term) { return term.has_node() ? term.node : value(term); }
    /// Converts among numbers and booleans, or among times.
    NodeId as(const Term& term, Type type);
    /// The same, but it fails on an integer that a float type would round.
    NodeId exactly_as(const Term& term, Type type);
    /// The term's exact place among the values of a type.
    Floored floored(const Term& term, Type type);
    /// One of the slots of a placeholder.
    NodeId slot(const Term& term, Type type, Slot::Part part);
    NodeId condition(const Term& term);
    /// Refuses a term that does not compare with the type, unless it can be given another.
    void require_comparable(const Term& term, Type type) const;

    /// Strings as their ranks, and anything else as it is.
    NodeId orderable(NodeId node);

    /// Whether the term is a column of strings that spell addresses.
    [[nodiscard]] bool holds_addresses(const Term& term) const;
    /// Such a column as integers, and any other term as it is.
    Term numeric(const Term& term);
    /// Notes that the term is looked up among integers, or tested for being equal to one.
    void match_with_integers(const Term& term);
    /// Whether it is a string that the pack is known to have.
    [[nodiscard]] bool is_in_pack(const Term& term) const;
    /// Null unless the term is a column of the input.
    [[nodiscard]] const Field* field_of(const Term& term) const;

private:
    [[nodiscard]] Type integer_type(std::span<const Term> terms) const;
    [[nodiscard]] Term spelt_as(const Term& term, Type type) const;
    /// Whether a literal number stays what it is as a float32.
    [[nodiscard]] bool narrows(const Term& term) const;
    NodeId literal_as(const Term& term, Type type);
    Floored floored_decimal(const Term& term, Type type);

    Declarations& declarations_;
};

} // namespace texeldb::detail::sql
