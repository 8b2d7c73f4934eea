// Arithmetic and the functions of numbers.

#include "base/lists.hpp"
#include "sql/plan/builtins.hpp"

#include "sql/plan/literals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace texeldb::detail::sql {
namespace {

std::vector<NodeId> all_as(const Call& call, Type type) {
    return transformed(call.terms, [&](const Term& term) { return call.typing.as(term, type); });
}

/// The arguments as floats. A parameter among integers is one too.
std::vector<NodeId> reals(const Call& call) {
    const Type type = call.typing.number_type(call.terms, Type::float64);
    return all_as(call, is_float(type) ? type : Type::float64);
}

/// The first argument, as a number of the type that it is computed in.
NodeId number(const Call& call) {
    return call.typing.as(call.terms[0],
                          call.typing.number_type(call.terms.first(1), Type::float64));
}

NodeId negated(Graph& graph, NodeId x) {
    return is_float(graph.type(x))
               ? graph.compute(Operator::negate, graph.type(x), {x})
               : graph.apply(Operator::subtract, graph.integer(0), graph.cast(x, Type::int64));
}

NodeId zero_like(Graph& graph, NodeId x) { return graph.constant(graph.type(x), {}); }

/// As DuckDB does it: scaled in float64, and left alone where that overflows.
NodeId rounded_to_digits(Graph& graph, NodeId x, std::int64_t digits) {
    const NodeId wide = graph.cast(x, Type::float64);
    const NodeId scale = graph.real(
        Type::float64, std::pow(10.0, std::min(std::abs(static_cast<double>(digits)), 308.0)));
    const NodeId scaled =
        graph.apply(digits < 0 ? Operator::divide : Operator::multiply, wide, scale);
    const NodeId back = graph.apply(digits < 0 ? Operator::multiply : Operator::divide,
                                    graph.function("round", {scaled}), scale);
    const NodeId is_finite =
        graph.test(Operator::less, graph.function("fabs", {back}),
                   graph.real(Type::float64, std::numeric_limits<double>::infinity()));
    return graph.choose(is_finite, graph.cast(back, graph.type(x)), x);
}

/// To a power of ten, with halves away from zero.
NodeId rounded_integer(const Call& call, NodeId x, std::int64_t digits) {
    Graph& graph = call.graph;
    if (digits < -std::numeric_limits<std::int64_t>::digits10) {
        call.reject("an integer is rounded to -18 digits at most", "CAST it AS DOUBLE first");
    }
    std::uint64_t unit = 1;
    for (; digits < 0; ++digits) {
        unit *= 10;
    }
    const auto with = [&](Operator op, NodeId a, std::uint64_t b) {
        return graph.apply(op, a, graph.constant(graph.type(x), {b}));
    };
    const NodeId units = with(Operator::quotient, x, unit);
    const NodeId carry = with(Operator::quotient, with(Operator::remainder, x, unit), unit / 2);
    return with(Operator::multiply, graph.apply(Operator::add, units, carry), unit);
}

/// `//` and `%`, whose results hang on an integer's last digits.
NodeId whole_division(const Call& call) {
    Typing& typing = call.typing;
    std::array terms{call.terms[0], call.terms[1]};
    for (std::size_t i = 0; i < 2; ++i) {
        const bool meets_integer =
            is_integer(typing.own_type(call.terms[1 - i]).value_or(Type::float64));
        const std::optional<Value> whole = meets_integer && typing.is_decimal(terms.at(i))
                                               ? read_value(Type::int64, terms.at(i).text)
                                               : std::nullopt;
        terms.at(i) = whole ? typing.literal(*whole, terms.at(i).span) : terms.at(i);
    }
    Type type = typing.number_type(terms, std::nullopt);
    if (call.name == "//" && is_float(type)) {
        call.reject("// divides integers only", "for floats, write trunc(a / b) or floor(a / b)");
    }
    type = type == Type::float32 ? typing.choice_type(terms) : type;
    const NodeId a = typing.exactly_as(terms[0], type);
    const NodeId b = typing.exactly_as(terms[1], type);
    return is_float(type) ? call.graph.function("fmod", {a, b})
                          : call.graph.apply(
                                call.name == "//" ? Operator::quotient : Operator::remainder, a, b);
}

} // namespace

NodeId arithmetic(const Call& call) {
    Graph& graph = call.graph;
    const std::string_view name = call.name;
    if (call.terms.size() == 1) {
        return name == "-" ? negated(graph, number(call)) : number(call);
    }
    const auto is_a_time = [&](const Term& term) {
        return is_time(call.typing.own_type(term).value_or(Type::int64));
    };
    if ((name == "+" || name == "-") && std::ranges::any_of(call.terms, is_a_time)) {
        return time_arithmetic(call);
    }
    if (name == "/") {
        const std::vector<NodeId> operands = reals(call);
        return graph.apply(Operator::divide, operands[0], operands[1]);
    }
    if (name == "//" || name == "%" || name == "mod") {
        return whole_division(call);
    }
    const std::vector<NodeId> operands =
        all_as(call, call.typing.number_type(call.terms, std::nullopt));
    const Operator op = name == "+"   ? Operator::add
                        : name == "-" ? Operator::subtract
                                      : Operator::multiply;
    return graph.apply(op, operands[0], operands[1]);
}

NodeId power(const Call& call) {
    Graph& graph = call.graph;
    const std::vector<NodeId> operands = reals(call);
    // A square is far quicker as a product, and rounds the same on every device.
    if (operands[1] == graph.real(graph.type(operands[1]), 2)) {
        return graph.apply(Operator::multiply, operands[0], operands[0]);
    }
    return graph.function("pow", operands);
}

NodeId real_function(const Call& call) {
    const std::string_view name = call.name;
    return call.graph.function(name == "ln" ? "log" : name == "log" ? "log10" : name, reals(call));
}

NodeId rounding(const Call& call) {
    const NodeId x = number(call);
    const std::int64_t digits = call.terms.size() == 2 ? call.literal_integer(1) : 0;
    if (!is_float(call.graph.type(x))) {
        return digits < 0 ? rounded_integer(call, x, digits) : x;
    }
    return digits != 0 ? rounded_to_digits(call.graph, x, digits)
                       : call.graph.function(call.name == "ceiling" ? "ceil" : call.name, {x});
}

NodeId absolute(const Call& call) {
    Graph& graph = call.graph;
    const NodeId x = number(call);
    if (is_float(graph.type(x))) {
        return graph.function("fabs", {x});
    }
    if (graph.type(x) == Type::uint64) {
        return x;
    }
    return graph.choose(graph.test(Operator::less, x, graph.integer(0)), negated(graph, x), x);
}

NodeId sign(const Call& call) {
    Graph& graph = call.graph;
    const NodeId x = number(call);
    const NodeId below = graph.test(Operator::less, x, zero_like(graph, x));
    NodeId above = graph.test(Operator::less, zero_like(graph, x), x);
    if (is_float(graph.type(x))) {
        above = graph.test(Operator::both, above, graph.negation(graph.is_nan(x)));
    }
    return graph.apply(Operator::subtract, graph.cast(above, Type::int64),
                       graph.cast(below, Type::int64));
}

NodeId angle(const Call& call) {
    using std::numbers::pi;
    if (call.name == "pi") {
        return call.graph.real(Type::float64, pi);
    }
    const NodeId x = reals(call)[0];
    const double factor = call.name == "degrees" ? 180 / pi : pi / 180;
    return call.graph.apply(Operator::multiply, x, call.graph.real(call.graph.type(x), factor));
}

NodeId classification(const Call& call) {
    Graph& graph = call.graph;
    const NodeId x = reals(call)[0];
    const auto equals = [&](double value) {
        return graph.test(Operator::equal, x, graph.real(graph.type(x), value));
    };
    if (call.name == "isnan") {
        return graph.is_nan(x);
    }
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const NodeId above_all = equals(infinity);
    const NodeId infinite = graph.test(Operator::either, above_all, equals(-infinity));
    return call.name == "isinf"
               ? infinite
               : graph.negation(graph.test(Operator::either, infinite, graph.is_nan(x)));
}

NodeId random(const Call& call) {
    std::vector<NodeId> integers;
    for (const Term& term : call.terms) {
        const Type type = call.typing.number_type({&term, 1}, Type::int64);
        if (is_float(type)) {
            call.graph.text().reject(term.span, "random takes integers", "CAST it AS BIGINT");
        }
        integers.push_back(call.typing.as(term, type));
    }
    return call.graph.compute(Operator::random, Type::float64, integers);
}

} // namespace texeldb::detail::sql
