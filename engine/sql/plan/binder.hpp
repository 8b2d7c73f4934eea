#pragma once

#include "sql/plan/scope.hpp"

namespace texeldb::detail::sql {

/// Turns expressions into terms, each once.
class Binder {
public:
    /// Gives the term of a column or an aggregate, and may give that of any other expression.
    using Resolver = std::function<std::optional<Term>(const Expression&)>;

    Binder(Typing& typing, Resolver resolver) : typing_(typing), resolver_(std::move(resolver)) {}

    Term bind(const Expression& expression);

private:
    Term make(const Expression& expression);
    Term number(const Expression& literal);
    Term call(const Expression& expression, std::span<const Term> terms);
    Term sample(const Expression& expression, std::size_t table, std::span<const Term> terms);
    [[nodiscard]] std::size_t channel_of(const Expression& expression, const TableData& grid) const;

    Typing& typing_;
    Resolver resolver_;
    std::map<const Expression*, Term> bound_;
};

/// The parts of a condition that are joined by AND.
std::vector<const Expression*> conjuncts_of(const Expression& condition);

} // namespace texeldb::detail::sql
