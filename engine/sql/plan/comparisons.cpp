#include "sql/plan/comparisons.hpp"

#include "base/addresses.hpp"
#include "column/exact.hpp"
#include "sql/plan/identifiers.hpp"
#include "sql/plan/literals.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

/// One side of a comparison, and the other's place among the values of that side's type.
struct Sides {
    NodeId fixed = 0;
    Floored placed{};
    bool reversed = false; ///< Whether the placed side is the left one.
};

/// A column whose type was guessed is strings after all if it meets text of another kind.
void mind_guess(const Typing& typing, const Term& column, const Term& other, Type type) {
    const Field* const field = typing.field_of(column);
    if (field != nullptr && field->or_string && other.kind == Term::Kind::text &&
        !read_as(type, other.text)) {
        typing.require_comparable(column, Type::string);
    }
}

/// For strings, booleans and integers.
NodeId direct_side(Typing& typing, const Term& one, const Term& other, Type type, bool ordered) {
    // A string that the pack lacks differs from all of the pack's, whatever it was.
    const bool as_code = type == Type::string && !ordered && typing.is_in_pack(other);
    // Integers compare exactly whatever their signs.
    const bool keeps_sign = type == Type::int64 && typing.own_type(one) == Type::uint64;
    if ((as_code && typing.own_type(one)) || keeps_sign) {
        return one.node;
    }
    const NodeId node = typing.as(one, type);
    return ordered ? typing.orderable(node) : node;
}

/// The type that a float, an integer or a time is compared in.
Type compared_type(Type own) { return own == Type::float16 ? Type::float32 : widened(own); }

/// Whether it takes less work to place `a` among the values of `b` than the reverse.
bool is_easier_placed(Typing& typing, const Term& a, const Term& b) {
    if (!typing.own_type(a) || !typing.own_type(b)) {
        return !typing.own_type(a);
    }
    const Type own = compared_type(*typing.own_type(a));
    const Type other = compared_type(*typing.own_type(b));
    if (a.is_number() && b.is_number()) {
        return is_float(own) && !is_float(other);
    }
    const auto is_known = [&](const Term& term) {
        return typing.graph.constant_at(term.node).has_value();
    };
    if (a.is_number() != b.is_number() || is_known(a) != is_known(b)) {
        return a.is_number() != b.is_number() ? a.is_number() : is_known(a);
    }
    if (is_time(own)) {
        return finer(own, other) != own;
    }
    if (is_float(own) && is_float(other)) {
        return own == Type::float32;
    }
    return is_float(own) ? typing.graph.may_round(b.node, own)
                         : !typing.graph.may_round(a.node, other);
}

/// A column of addresses is integers beside a number, or where its order among others matters.
Term side_beside(Typing& typing, const Term& one, const Term& other, bool ordered) {
    const Type type = typing.own_type(other).value_or(Type::string);
    if (!ordered && is_integer(type)) {
        typing.match_with_integers(one);
    }
    const bool meets_address =
        ordered && (other.kind == Term::Kind::placeholder || typing.holds_addresses(other) ||
                    (other.kind == Term::Kind::text && read_address(other.text)));
    return is_number(type) || meets_address ? typing.numeric(one) : one;
}

Sides sides_of(Typing& typing, const Term& first, const Term& second, bool ordered) {
    const Term a = side_beside(typing, first, second, ordered);
    const Term b = side_beside(typing, second, first, ordered);
    const Type common = typing.common_type(std::array{a, b}, std::nullopt);
    mind_guess(typing, a, b, common);
    mind_guess(typing, b, a, common);
    if (!is_float(common) && !is_time(common)) {
        const NodeId left = direct_side(typing, a, b, common, ordered);
        return {left, {direct_side(typing, b, a, common, ordered)}};
    }
    const bool reversed = is_easier_placed(typing, a, b);
    const Term& fixed = reversed ? b : a;
    const Type type = compared_type(typing.own_type(fixed).value_or(common));
    const NodeId node = typing.as(fixed, type);
    return {node, typing.floored(reversed ? a : b, type), reversed};
}

std::optional<Type> shared_128_bits(const Typing& typing, const Term& a, const Term& b) {
    const std::optional<Type> first = type_of_128_bits(typing, a);
    return first ? first : type_of_128_bits(typing, b);
}

/// The order of their texts is not that of addresses.
bool orders_strings_by_ipv6(const Typing& typing, const Term& strings, const Term& literal) {
    return literal.kind == Term::Kind::text && is_ipv6_text(literal.text) && strings.has_node() &&
           typing.graph.type(strings.node) == Type::string;
}

NodeId test(Graph& graph, Operator op, const Sides& sides) {
    return compare_floored(graph, op, sides.fixed, sides.placed, sides.reversed);
}

} // namespace

NodeId compare(Typing& typing, std::string_view symbol, const Term& a, const Term& b) {
    if (symbol.starts_with('>')) {
        return compare(typing, symbol == ">" ? "<" : "<=", b, a);
    }
    if (symbol == "<>") {
        return typing.graph.negation(compare(typing, "=", a, b));
    }
    const Operator op = symbol == "="   ? Operator::equal
                        : symbol == "<" ? Operator::less
                                        : Operator::less_equal;
    if (const std::optional<Type> type = shared_128_bits(typing, a, b)) {
        return compare_128_bits(typing, op, a, b, *type);
    }
    const bool ordered = op != Operator::equal;
    if (ordered && (orders_strings_by_ipv6(typing, a, b) || orders_strings_by_ipv6(typing, b, a))) {
        return compare_128_bits(typing, op, a, b, Type::ip);
    }
    return test(typing.graph, op, sides_of(typing, a, b, ordered));
}

/// A long list of constants is searched, and anything else compared in turn.
NodeId is_among(Typing& typing, const Term& sought, std::span<const Term> items) {
    constexpr std::size_t longest_compared = 8;
    Graph& graph = typing.graph;
    std::map<NodeId, std::vector<std::uint64_t>> listed;
    std::vector<NodeId> tests;
    for (const Term& item : items) {
        if (shared_128_bits(typing, sought, item)) {
            tests.push_back(compare(typing, "=", sought, item));
            continue;
        }
        const Sides sides = sides_of(typing, sought, item, false);
        const Type type = graph.type(sides.fixed);
        const std::optional<Datum> value = graph.constant_at(sides.placed.value);
        const bool can_list = items.size() > longest_compared && value && !value->null &&
                              graph.type(sides.placed.value) == type;
        if (can_list && !sides.placed.above && !sides.placed.below_all) {
            listed[sides.fixed].push_back(order_key(type, *value));
        } else if (!can_list || tests.empty()) {
            // One that equals nothing still makes the answer null for a null.
            tests.push_back(test(graph, Operator::equal, sides));
        }
    }
    for (auto& [node, keys] : listed) {
        std::ranges::sort(keys);
        tests.push_back(
            graph.compute(Operator::among, Type::boolean, {node}, graph.add_list(std::move(keys))));
    }
    return graph.chain(Operator::either, tests);
}

} // namespace texeldb::detail::sql
