#pragma once

#include "sql/plan/typing.hpp"

/// The operators and functions of the subset, as nodes.
namespace texeldb::detail::sql {

/// An operator or function, with its arguments.
struct Call {
    Typing& typing;
    Graph& graph;
    std::string_view name; ///< In lower case.
    std::span<const Term> terms;

    [[noreturn]] void reject(std::string_view cause, std::string_view hint) const {
        graph.text().reject(graph.here, cause, hint);
    }
    /// An argument that must be a literal integer.
    [[nodiscard]] std::int64_t literal_integer(std::size_t argument) const;
};

/// For `Expression::Kind::operation`.
Term apply_operation(const Call& call);
/// Empty if there is no such function.
std::optional<Term> apply_function(const Call& call);
std::vector<std::string> function_names();
Term apply_cast(Typing& typing, const Term& term, Type type);

// numbers.cpp
NodeId arithmetic(const Call& call);
NodeId power(const Call& call);
NodeId real_function(const Call& call);
NodeId rounding(const Call& call);
NodeId absolute(const Call& call);
NodeId sign(const Call& call);
NodeId angle(const Call& call);
NodeId classification(const Call& call);
NodeId random(const Call& call);

// patterns.cpp
NodeId like(const Call& call);

// times.cpp
NodeId time_arithmetic(const Call& call);
NodeId time_part(const Call& call);
NodeId extraction(const Call& call);
NodeId time_difference(const Call& call);

} // namespace texeldb::detail::sql
