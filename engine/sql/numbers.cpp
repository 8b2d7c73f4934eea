// Arithmetic and the functions of numbers.

#include "sql/builtins.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace texeldb::detail::sql {
namespace {

std::vector<NodeId> all_as(const Call& call, Type type) {
    std::vector<NodeId> nodes;
    for (const Term& term : call.terms) {
        nodes.push_back(call.typing.as(term, type));
    }
    return nodes;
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
    const Type type = call.typing.number_type(call.terms, std::nullopt);
    const std::vector<NodeId> operands = all_as(call, type);
    if (name == "//" && is_float(type)) {
        call.reject("// divides integers only", "write trunc(a / b) or floor(a / b)");
    }
    if (name == "%" || name == "mod") {
        return is_float(type) ? graph.function("fmod", operands)
                              : graph.apply(Operator::remainder, operands[0], operands[1]);
    }
    const Operator op = name == "+"   ? Operator::add
                        : name == "-" ? Operator::subtract
                        : name == "*" ? Operator::multiply
                                      : Operator::quotient;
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
        if (digits < 0) {
            call.reject("an integer is not rounded to tens or hundreds", "CAST it AS DOUBLE first");
        }
        return x;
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
