#include "sql/plan/typing.hpp"

#include "base/lists.hpp"
#include "column/exact.hpp"
#include "sql/plan/literals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace texeldb::detail::sql {
namespace {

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
    if (is_128_bit(type.element)) {
        graph.text().refuse(
            term.span, fmt::format("a value of type {} cannot be computed with", to_string(type)),
            "it can be selected, compared, joined on, counted, grouped and ordered by; give "
            "it the type string for the rest");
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
               (term.kind == Term::Kind::typed || graph.constant_at(term.node)->integer() < 0);
    };
    return std::ranges::any_of(terms, is_wide) && std::ranges::none_of(terms, may_be_negative)
               ? Type::uint64
               : Type::int64;
}

Type Typing::common_type(std::span<const Term> terms, std::optional<Type> otherwise) const {
    const auto has = [&](Type type) {
        return std::ranges::any_of(terms, [&](const Term& term) { return own_type(term) == type; });
    };
    const auto first =
        std::ranges::find_if(terms, [&](const Term& term) { return own_type(term).has_value(); });
    if (first == terms.end()) {
        const auto open = std::ranges::find(terms, Term::Kind::placeholder, &Term::kind);
        if (std::ranges::count(terms, Term::Kind::text, &Term::kind) != 0 && !otherwise) {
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
    if (family == Type::string) {
        return family;
    }
    if (is_time(family)) {
        return std::accumulate(
            terms.begin(), terms.end(), family,
            [&](Type type, const Term& term) { return finer(type, time_type(term, type)); });
    }
    if (has(Type::float32) || has(Type::float16)) {
        const bool all_narrow = std::ranges::all_of(terms, [&](const Term& term) {
            const Term read = spelt_as(term, Type::float32);
            return read.is_number() ? narrows(read) : own_type(term) != Type::float64;
        });
        return all_narrow ? Type::float32 : Type::float64;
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

Type Typing::choice_type(std::span<const Term> terms) const {
    const Type type = common_type(terms, std::nullopt);
    const auto may_round = [&](const Term& term) {
        return term.kind == Term::Kind::typed && graph.may_round(term.node, type);
    };
    return type == Type::float32 && std::ranges::any_of(terms, may_round) ? Type::float64 : type;
}

Type Typing::time_type(const Term& term, Type otherwise) const {
    for (const Type type : {Type::date, Type::timestamp, Type::timestamp_ns}) {
        if (term.kind == Term::Kind::text ? read_as(type, term.text).has_value()
                                          : own_type(term) == type) {
            return type;
        }
    }
    return otherwise;
}

Term Typing::literal(const Value& number, Span span) const {
    const ColumnView one = view_of(number);
    return {Term::Kind::number, span, graph.constant(one.type().element, datum_at(one, 0))};
}

bool Typing::is_decimal(const Term& term) const {
    return term.is_written() && is_float(graph.type(term.node));
}

/// Text that meets a float or a time, as the literal that it spells. Any other term stays.
Term Typing::spelt_as(const Term& term, Type type) const {
    const std::optional<Value> value =
        term.kind == Term::Kind::text && (is_float(type) || is_time(type))
            ? read_value(type, term.text)
            : std::nullopt;
    if (!value) {
        return term;
    }
    Term read = literal(*value, term.span);
    read.kind = is_time(type) ? Term::Kind::typed : Term::Kind::number;
    read.text = term.text;
    return read;
}

bool Typing::narrows(const Term& term) const {
    const Datum value = *graph.constant_at(term.node);
    const ColumnView number(graph.type(term.node), &value.bits, 1);
    if (number.type() != Type::float64) {
        return floor_in(Type::float32, number, 0).fit == Floor::Fit::exact;
    }
    return (term.is_written() ? fits_float32 : is_near_float32)(number.number(0));
}

NodeId Typing::value(const Term& term) {
    if (!term.has_node()) {
        return as(term, common_type({&term, 1}, std::nullopt));
    }
    const Node& node = graph.nodes()[term.node];
    if (node.type != Type::string || node.as<Input>() == nullptr) {
        return term.node;
    }
    return graph.compute_for(term.span, Operator::known_string, Type::string, {term.node});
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

NodeId Typing::slot(const Term& term, Type type, Slot::Part part) {
    std::vector<std::optional<Slot>>& slots = declarations_.slots;
    const Slot wanted{term.placeholder, type, part};
    slots[term.placeholder] = slots[term.placeholder].value_or(wanted);
    const std::size_t number = find_or_add(slots, wanted);
    const Type held = is_128_bit(type)            ? Type::uint64
                      : part <= Slot::Part::floor ? type
                                                  : Type::boolean;
    return graph.add({Placeholder{number}, held});
}

NodeId Typing::as(const Term& term, Type type) {
    if (term.kind == Term::Kind::null || term.kind == Term::Kind::text) {
        return term.kind == Term::Kind::null ? graph.null(type) : literal_as(term, type);
    }
    if (term.kind == Term::Kind::placeholder) {
        return slot(term, type, Slot::Part::operand);
    }
    require_comparable(term, type);
    const NodeId node = value(term);
    const bool changes_unit = is_time(type) && graph.type(node) != type;
    return graph.cast(changes_unit ? count_time(graph, node, tick_nanoseconds(type)) : node, type);
}

NodeId Typing::exactly_as(const Term& term, Type type) {
    if (is_float(type) && own_type(term) && graph.may_round(term.node, type)) {
        return graph.compute(Operator::cast, type,
                             {graph.cast(term.node, widened(graph.type(term.node)))}, exactly);
    }
    return as(term, type);
}

/// From its digits, since a float64 may have rounded them to another integer.
Floored Typing::floored_decimal(const Term& term, Type type) {
    const Decimal decimal = read_decimal(term.text);
    const bool has_fraction = !decimal.fraction.empty();
    const Value whole = decimal.integer(decimal.negative && has_fraction)
                            .value_or(decimal.negative ? -HUGE_VAL : HUGE_VAL);
    Floored floor = sql::floored(graph, literal(whole, term.span).node, type);
    if (has_fraction && !floor.below_all) {
        floor.above = graph.boolean(true);
    }
    return floor;
}

Floored Typing::floored(const Term& term, Type type) {
    if (term.kind == Term::Kind::placeholder && (type == Type::float32 || is_time(type))) {
        Floored floor{slot(term, type, Slot::Part::floor), slot(term, type, Slot::Part::above)};
        if (is_timestamp(type)) {
            floor.below_all = slot(term, type, Slot::Part::below_all);
        }
        return floor;
    }
    const Term read = spelt_as(is_number(type) ? numeric(term) : term, type);
    require_comparable(read, type);
    if (!read.has_node() ||
        (type == Type::float32 && read.kind == Term::Kind::number && narrows(read))) {
        return {as(read, type)};
    }
    return is_integer(type) && is_decimal(read) ? floored_decimal(read, type)
                                                : sql::floored(graph, read.node, type);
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
    return term.kind == Term::Kind::text
               ? declarations_.dictionary.find(term.text) != Dictionary::absent
               : term.has_node() && graph.nodes()[term.node].as<Cell>() != nullptr;
}

bool Typing::holds_addresses(const Term& term) const {
    if (own_type(term) != Type::string) {
        return false;
    }
    const auto* const cell = graph.nodes()[term.node].as<Cell>();
    if (cell == nullptr) {
        return term.field && field_of(term)->addresses;
    }
    const Table& table = graph.tables()[graph.nodes()[cell->match].as<Match>()->table];
    const Column& strings = table.columns()[cell->column];
    for (std::size_t row = 0; row < strings.size(); ++row) {
        if (!strings.is_null(row) && !read_address(strings.text(row))) {
            return false;
        }
    }
    return strings.null_count() < strings.size();
}

Term Typing::numeric(const Term& term) {
    if (!holds_addresses(term)) {
        return term;
    }
    return {Term::Kind::typed, term.span,
            graph.compute_for(term.span, Operator::address, Type::int64, {value(term)})};
}

void Typing::match_with_integers(const Term& term) {
    if (term.field) {
        declarations_.matched.insert(*term.field);
    }
}

NodeId Typing::orderable(NodeId node) {
    return graph.type(node) == Type::string ? graph.compute(Operator::rank, Type::uint32, {node})
                                            : node;
}

} // namespace texeldb::detail::sql
