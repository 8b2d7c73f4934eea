#include "sql/plan/builtins.hpp"

#include "base/lists.hpp"
#include "column/exact.hpp"
#include "sql/plan/comparisons.hpp"
#include "sql/plan/literals.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail::sql {
namespace {

NodeId connective(const Call& call) {
    const auto condition = [&](const Term& term) { return call.typing.condition(term); };
    return call.graph.chain(call.name == "and" ? Operator::both : Operator::either,
                            transformed(call.terms, condition));
}

NodeId negation(const Call& call) {
    return call.graph.negation(call.typing.condition(call.terms[0]));
}

NodeId null_test(const Call& call) {
    const Term& term = call.terms[0];
    // Any value can be given as text.
    return call.graph.is_null(term.kind == Term::Kind::placeholder
                                  ? call.typing.as(term, Type::string)
                                  : call.typing.presence(term));
}

NodeId comparison(const Call& call) {
    return compare(call.typing, call.name, call.terms[0], call.terms[1]);
}

NodeId between(const Call& call) {
    const NodeId above = compare(call.typing, "<=", call.terms[1], call.terms[0]);
    return call.graph.test(Operator::both, above,
                           compare(call.typing, "<=", call.terms[0], call.terms[2]));
}

NodeId membership(const Call& call) {
    return is_among(call.typing, call.terms[0], call.terms.subspan(1));
}

NodeId choice(const Call& call) {
    const bool has_subject = call.name == "case of";
    const std::span branches = call.terms.subspan(has_subject ? 1 : 0);
    std::vector<Term> values;
    for (std::size_t i = 1; i < branches.size(); i += 2) {
        values.push_back(branches[i]);
    }
    values.push_back(branches.back());
    const Type type = call.typing.choice_type(values);
    NodeId chosen = call.typing.exactly_as(values.back(), type);
    for (std::size_t i = values.size() - 1; i-- > 0;) {
        const Term& when = branches[2 * i];
        const NodeId taken = has_subject ? compare(call.typing, "=", call.terms[0], when)
                                         : call.typing.condition(when);
        chosen = call.graph.choose(taken, call.typing.exactly_as(values[i], type), chosen);
    }
    return chosen;
}

bool picks_extreme(const Call& call) { return call.name == "least" || call.name == "greatest"; }

/// `best`, unless it is null or `next` beats its stand-in.
NodeId better(const Call& call, NodeId best, NodeId stand_in, NodeId next) {
    Graph& graph = call.graph;
    if (picks_extreme(call)) {
        const NodeId low = call.typing.orderable(call.name == "least" ? next : stand_in);
        const NodeId high = call.typing.orderable(call.name == "least" ? stand_in : next);
        best = graph.choose(graph.test(Operator::less, low, high), next, best);
    }
    return graph.apply(Operator::coalesce, best, next);
}

NodeId best_of(const Call& call, std::span<const Term> terms, Type type) {
    NodeId best = call.typing.exactly_as(terms[0], type);
    for (const Term& term : terms.subspan(1)) {
        best = better(call, best, best, call.typing.exactly_as(term, type));
    }
    return best;
}

/// coalesce, ifnull, least and greatest.
NodeId pick(const Call& call) {
    Typing& typing = call.typing;
    const Type type = typing.choice_type(call.terms);
    std::vector<Term> large;
    std::vector<Term> others;
    for (const Term& term : call.terms) {
        const bool is_large = picks_extreme(call) && is_float(type) && typing.own_type(term) &&
                              call.graph.may_round(term.node, type);
        (is_large ? large : others).push_back(term);
    }
    const NodeId best = best_of(call, others, type);
    if (large.empty()) {
        return best;
    }
    // An integer that a float would round is an error only if it wins.
    const Term whole = typing.typed(best_of(call, large, typing.choice_type(large)));
    const NodeId exact = typing.exactly_as(whole, type);
    return better(call, exact, typing.as(whole, type), best);
}

NodeId null_if(const Call& call) {
    const NodeId equal = compare(call.typing, "=", call.terms[0], call.terms[1]);
    const Type type = call.typing.common_type(
        call.terms.first(call.typing.own_type(call.terms[0]) ? 1 : 2), std::nullopt);
    return call.graph.choose(equal, call.graph.null(type), call.typing.as(call.terms[0], type));
}

NodeId element(const Call& call) {
    const NodeId vector = call.typing.value(call.terms[0]);
    const ColumnType type = call.graph.nodes()[vector].type;
    const std::int64_t place = call.literal_integer(1);
    if (!type.is_vector() || place < 1 || place > std::int64_t{type.length}) {
        call.reject(fmt::format("{} has no element {}", to_string(type), place),
                    "a vector's elements count from 1");
    }
    return call.graph.compute(Operator::element, type.element, {vector},
                              static_cast<std::size_t>(place - 1));
}

/// Columns of addresses take part as integers.
NodeId arithmetic_of_numbers(const Call& call) {
    const std::vector terms =
        transformed(call.terms, [&](const Term& term) { return call.typing.numeric(term); });
    return arithmetic({call.typing, call.graph, call.name, terms});
}

struct Builtin {
    std::string_view names; ///< With a bar after each.
    NodeId (*make)(const Call&);
    std::size_t fewest = 1;
    std::size_t most = 1;
};

constexpr std::size_t any_number = ~std::size_t{0};

constexpr auto operations = std::to_array<Builtin>({
    {"and|or|", connective},
    {"not|", negation},
    {"is null|", null_test},
    {"=|<>|<|<=|>|>=|", comparison},
    {"between|", between},
    {"in|", membership},
    {"like|", like},
    {"case|case of|", choice},
    {"+|-|*|/|//|%|", arithmetic_of_numbers},
    {"^|", power},
    {"[]|", element},
    {"extract|", extraction},
});

constexpr auto functions = std::to_array<Builtin>({
    {"coalesce|least|greatest|", pick, 1, any_number},
    {"ifnull|", pick, 2, 2},
    {"nullif|", null_if, 2, 2},
    {"abs|", absolute},
    {"sign|", sign},
    {"floor|ceil|ceiling|trunc|", rounding},
    {"round|", rounding, 1, 2},
    {"sqrt|cbrt|exp|ln|log|log10|log2|sin|cos|tan|asin|acos|atan|sinh|cosh|tanh|", real_function},
    {"atan2|", real_function, 2, 2},
    {"pow|power|", power, 2, 2},
    {"mod|", arithmetic_of_numbers, 2, 2},
    {"degrees|radians|", angle},
    {"pi|", angle, 0, 0},
    {"isnan|isinf|isfinite|", classification},
    {"random|", random, 2, 2},
    {"year|quarter|month|day|dayofweek|hour|minute|second|", time_part},
    {"date_diff|datediff|", time_difference, 3, 3},
});

std::vector<std::string> names_in(const Builtin& builtin) {
    std::vector<std::string> names;
    for (std::string_view rest = builtin.names; !rest.empty();) {
        names.emplace_back(rest.substr(0, rest.find('|')));
        rest.remove_prefix(names.back().size() + 1);
    }
    return names;
}

const Builtin* find_builtin(std::span<const Builtin> table, std::string_view name) {
    const auto found = std::ranges::find_if(table, [&](const Builtin& builtin) {
        return std::ranges::count(names_in(builtin), name) != 0;
    });
    return found != table.end() ? &*found : nullptr;
}

/// A number that is worked out from literals alone adapts like one.
Term term_for(const Call& call, NodeId node) {
    Term term = call.typing.typed(node);
    const std::optional<Datum> value = call.graph.constant_at(node);
    if (value && !value->null && is_number(call.graph.type(node)) &&
        std::ranges::all_of(call.terms, &Term::is_number)) {
        const bool is_decimal =
            std::string_view("+-*").find(call.name) != std::string_view::npos &&
            std::ranges::count(call.terms, Term::Kind::scientific, &Term::kind) == 0;
        term.kind = is_decimal || !is_float(call.graph.type(node)) ? Term::Kind::number
                                                                   : Term::Kind::scientific;
    }
    return term;
}

} // namespace

std::int64_t Call::literal_integer(std::size_t argument) const {
    const Term& term = terms[argument];
    if (!term.is_number() || graph.type(term.node) != Type::int64) {
        graph.text().refuse(term.span, "this must be a literal integer",
                            "choose among several with CASE");
    }
    return graph.constant_at(term.node)->integer();
}

Term apply_operation(const Call& call) {
    return term_for(call, find_builtin(operations, call.name)->make(call));
}

std::optional<Term> apply_function(const Call& call) {
    const Builtin* const builtin = find_builtin(functions, call.name);
    if (builtin == nullptr) {
        return std::nullopt;
    }
    if (call.terms.size() < builtin->fewest || call.terms.size() > builtin->most) {
        const bool too_few = call.terms.size() < builtin->fewest;
        call.graph.text().refuse(
            call.graph.here,
            fmt::format("{} was given {} argument{}", call.name, call.terms.size(),
                        call.terms.size() == 1 ? "" : "s"),
            call.name == "random"
                ? "write random(seed, i), with a different i for each row, such as its rowid"
                : fmt::format("it takes {} {}", too_few ? "at least" : "at most",
                              too_few ? builtin->fewest : builtin->most));
    }
    return term_for(call, builtin->make(call));
}

std::vector<std::string> function_names() {
    std::vector<std::string> names{"count", "sum", "avg", "min", "max"};
    for (const Builtin& builtin : functions) {
        std::ranges::move(names_in(builtin), std::back_inserter(names));
    }
    return names;
}

Term apply_cast(Typing& typing, const Term& term, Type type) {
    Graph& graph = typing.graph;
    if (term.kind == Term::Kind::placeholder) {
        return typing.typed(typing.slot(term, type, Slot::Part::cast));
    }
    if (term.kind == Term::Kind::text && type == Type::timestamp) {
        return typing.typed(typing.as(term, finer(type, typing.time_type(term))));
    }
    // Unlike a float, a decimal rounds its halves away from zero.
    if (is_integer(type) && typing.is_decimal(term)) {
        const Decimal decimal = read_decimal(term.text);
        const std::optional<Value> nearest = decimal.integer(decimal.fraction >= "5");
        if (nearest && (term.kind == Term::Kind::number || decimal.fraction != "5")) {
            return typing.typed(typing.as(typing.literal(*nearest, term.span), type));
        }
    }
    if (term.kind == Term::Kind::number && is_float(graph.type(term.node)) && is_integer(type)) {
        return typing.typed(graph.cast(graph.function("round", {term.node}), type));
    }
    return typing.typed(typing.as(is_number(type) ? typing.numeric(term) : term, type));
}

} // namespace texeldb::detail::sql
