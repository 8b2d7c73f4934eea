#include "sql/typing.hpp"

#include "sql/literals.hpp"
#include "table/exact.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail::sql {
namespace {

using Kind = Term::Kind;

std::string_view hint_for(Type given, Type wanted) {
    if (given == Type::string || wanted == Type::string) {
        return "strings and other types do not convert; give the column its type when it is read";
    }
    return "times and numbers do not convert; write a time as '2024-02-29', or use date_diff";
}

} // namespace

const Field* Typing::field_of(const Term& term) const {
    return term.field ? &declarations_.input[*term.field] : nullptr;
}

std::optional<Type> Typing::own_type(const Term& term) const {
    if (!term.has_node() || (term.field && field_of(term)->untyped)) {
        return std::nullopt;
    }
    const ColumnType type = graph.nodes()[term.node].type;
    if (type.is_vector()) {
        graph.text().reject(term.span, fmt::format("this is a vector, {}", to_string(type)),
                            "take one of its elements, as in v[1]");
    }
    return type.element;
}

void Typing::require_comparable(const Term& term, Type type) const {
    const std::optional<Type> own = own_type(term);
    if (term.field &&
        (!own || (*own != type && type == Type::string && field_of(term)->or_string))) {
        throw Retype(*term.field, type);
    }
    if (own && !comparable(*own, type)) {
        graph.text().reject(
            term.span,
            fmt::format("this is {}, but {} is needed here", to_string(*own), to_string(type)),
            hint_for(*own, type));
    }
}

Type Typing::integer_type(std::span<const Term> terms) const {
    const auto is_wide = [&](const Term& term) { return own_type(term) == Type::uint64; };
    const auto may_be_negative = [&](const Term& term) {
        return is_signed(own_type(term).value_or(Type::uint64)) &&
               (term.kind == Kind::typed || graph.constant_at(term.node)->integer() < 0);
    };
    return std::ranges::any_of(terms, is_wide) && std::ranges::none_of(terms, may_be_negative)
               ? Type::uint64
               : Type::int64;
}

Type Typing::common_type(std::span<const Term> terms, std::optional<Type> otherwise) const {
    const auto has = [&](Type type, bool literals_too = true) {
        return std::ranges::any_of(terms, [&](const Term& term) {
            return own_type(term) == type && (literals_too || term.kind == Kind::typed);
        });
    };
    const auto first =
        std::ranges::find_if(terms, [&](const Term& term) { return own_type(term).has_value(); });
    if (first == terms.end()) {
        const auto open = std::ranges::find(terms, Kind::placeholder, &Term::kind);
        if (std::ranges::count(terms, Kind::text, &Term::kind) != 0 && !otherwise) {
            return Type::string;
        }
        if (open != terms.end() && !otherwise) {
            graph.text().refuse(open->span, "nothing tells this parameter's type",
                                "write CAST(? AS DOUBLE), or another type");
        }
        return otherwise.value_or(Type::int64);
    }
    const Type family = has(Type::string) ? Type::string : *own_type(*first);
    for (const Term& term : terms) {
        if (own_type(term)) {
            require_comparable(term, family);
        }
    }
    if (family == Type::string || is_time(family)) {
        return has(Type::timestamp) ? Type::timestamp : family;
    }
    if (!has(Type::float64, false) && (has(Type::float32) || has(Type::float16))) {
        return Type::float32;
    }
    if (has(Type::float64)) {
        return Type::float64;
    }
    const bool only_booleans = std::ranges::all_of(terms, [&](const Term& term) {
        return own_type(term).value_or(Type::boolean) == Type::boolean;
    });
    return only_booleans ? Type::boolean : integer_type(terms);
}

Type Typing::number_type(std::span<const Term> terms, std::optional<Type> otherwise) const {
    for (const Term& term : terms) {
        if (own_type(term)) {
            require_comparable(term, Type::float64);
        }
    }
    const Type type = common_type(terms, otherwise);
    return type == Type::boolean ? Type::int64 : type == Type::string ? Type::float64 : type;
}

NodeId Typing::value(const Term& term) {
    if (!term.has_node()) {
        return as(term, common_type({&term, 1}, std::nullopt));
    }
    const Node& node = graph.nodes()[term.node];
    if (node.type != Type::string || node.as<Input>() == nullptr) {
        return term.node;
    }
    const Span outer = std::exchange(graph.here, term.span);
    const NodeId known = graph.compute(Operator::known_string, Type::string, {term.node});
    graph.here = outer;
    return known;
}

NodeId Typing::literal_as(const Term& term, Type type) {
    if (type == Type::string) {
        const std::uint32_t code = declarations_.dictionary.find(term.text);
        return graph.constant(
            type, {code != Dictionary::absent
                       ? code
                       : declarations_.dictionary.size() + declarations_.literals.add(term.text)});
    }
    const std::optional<Datum> read = read_as(type, term.text);
    if (!read) {
        graph.text().reject(term.span, fmt::format("this does not read as {}", to_string(type)),
                            spelling_of(type));
    }
    return graph.constant(type, *read);
}

NodeId Typing::time_as(NodeId time, Type type) {
    const Operator scaling = type == Type::date ? Operator::floor_quotient : Operator::multiply;
    return graph.cast(
        graph.apply(scaling, graph.cast(time, Type::int64), graph.integer(microseconds_per_day)),
        type);
}

NodeId Typing::as(const Term& term, Type type) {
    if (term.kind == Kind::null || term.kind == Kind::text) {
        return term.kind == Kind::null ? graph.null(type) : literal_as(term, type);
    }
    if (term.kind == Kind::placeholder) {
        std::optional<Type>& declared = declarations_.parameters[term.placeholder];
        declared = declared.value_or(type);
        return as({Kind::typed, term.span, graph.add({Placeholder{term.placeholder}, *declared})},
                  type);
    }
    require_comparable(term, type);
    const NodeId node = value(term);
    return is_time(type) && graph.type(node) != type ? time_as(node, type) : graph.cast(node, type);
}

NodeId Typing::condition(const Term& term) {
    if (const Type type = own_type(term).value_or(Type::boolean); type != Type::boolean) {
        graph.text().reject(
            term.span, fmt::format("this is {}, but a condition is needed here", to_string(type)),
            "compare it with something, as in x <> 0");
    }
    return as(term, Type::boolean);
}

bool Typing::is_in_pack(const Term& term) const {
    return term.kind == Kind::text
               ? declarations_.dictionary.find(term.text) != Dictionary::absent
               : term.has_node() && graph.nodes()[term.node].as<Cell>() != nullptr;
}

NodeId Typing::orderable(NodeId node) {
    return graph.type(node) == Type::string ? graph.compute(Operator::rank, Type::uint32, {node})
                                            : node;
}

/// The value of a literal with a fraction that meets an integer, if it is of a moderate size.
std::optional<double> Typing::literal_among_integers(const Term& literal, const Term& other) const {
    if (!literal.is_number() || graph.type(literal.node) != Type::float64 ||
        !is_integer(own_type(other).value_or(Type::float64))) {
        return std::nullopt;
    }
    const double number = real_of(Type::float64, *graph.constant_at(literal.node));
    return std::abs(number) < 0x1p53 ? std::optional(number) : std::nullopt;
}

std::array<NodeId, 2> Typing::comparands(const Term& a, const Term& b, bool ordered) {
    const std::array terms{a, b};
    Type type = common_type(terms, std::nullopt);
    for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)}) {
        if (one.field && field_of(one)->or_string && other.kind == Kind::text &&
            !read_as(type, other.text)) {
            require_comparable(one, Type::string);
        }
        type = type == Type::float32 && one.kind == Kind::scientific ? Type::float64 : type;
    }
    const auto side = [&](const Term& one, const Term& other) {
        // A string that the pack lacks differs from all of the pack's, whatever it was.
        const bool as_code = type == Type::string && !ordered && is_in_pack(other);
        // Integers compare exactly whatever their signs.
        const bool keeps_sign = type == Type::int64 && own_type(one) == Type::uint64;
        if ((as_code && own_type(one)) || keeps_sign) {
            return one.node;
        }
        return ordered ? orderable(as(one, type)) : as(one, type);
    };
    return {side(a, b), side(b, a)};
}

NodeId Typing::compare(std::string_view symbol, const Term& a, const Term& b) {
    if (symbol.starts_with('>')) {
        return compare(symbol == ">" ? "<" : "<=", b, a);
    }
    if (symbol == "<>") {
        return graph.negation(compare("=", a, b));
    }
    const Operator op = symbol == "="   ? Operator::equal
                        : symbol == "<" ? Operator::less
                                        : Operator::less_equal;
    // Against the nearest integers instead, such a comparison is exact and needs no fp64.
    const std::optional<double> left = literal_among_integers(a, b);
    if (const auto number = left ? left : literal_among_integers(b, a)) {
        if (op == Operator::equal && *number != std::floor(*number)) {
            return compare("<", left ? b : a, left ? b : a);
        }
        const bool up = (op == Operator::less) != left.has_value();
        const auto whole = static_cast<std::int64_t>(up ? std::ceil(*number) : std::floor(*number));
        const Term rounded{Kind::number, (left ? a : b).span, graph.integer(whole)};
        return compare(symbol, left ? rounded : a, left ? b : rounded);
    }
    const auto [first, second] = comparands(a, b, op != Operator::equal);
    return graph.test(op, first, second);
}

} // namespace texeldb::detail::sql
