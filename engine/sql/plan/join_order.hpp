#pragma once

#include "sql/plan/scope.hpp"

namespace texeldb::detail::sql {

/// "column symbol value", where the column is the joined table's and the value owes it nothing.
struct Comparison {
    std::size_t column = 0;
    std::string symbol;
    const Expression* value = nullptr;
    const Expression* conjunct = nullptr;
};

/// A source, and the conditions on it and on those that are read before it.
struct Join {
    const FromItem* item = nullptr;
    std::size_t source = 0;
    std::vector<const Expression*> conjuncts{};

    /// How many of the sources its conditions can name.
    [[nodiscard]] std::size_t reach(const Scope& scope) const {
        return item->is_joined ? source + 1 : scope.sources().size();
    }
    [[nodiscard]] std::vector<Comparison> comparisons(Scope& scope) const;
};

/// Puts first the source whose rows are read in turn, and each other one after those that it is
/// looked up from. One that follows a comma takes its conditions out of `where`. If no order will
/// do, some join lacks its table's own condition.
std::vector<Join> in_lookup_order(const std::vector<Join>& written,
                                  std::vector<const Expression*>& where, Scope& scope,
                                  const std::vector<Table>& tables);

} // namespace texeldb::detail::sql
