// Where a statement's rows and columns come from, for callers that carry more than its types.

#include "base/fail.hpp"
#include "plan/nulls.hpp"
#include "run/statement/prepared.hpp"

#include <algorithm>

namespace texeldb {

using namespace detail;

bool Statement::computes_with(std::size_t field) const {
    const sql::Query& query = prepared_->query;
    const auto selected = static_cast<std::size_t>(std::ranges::count(query.sources, field));
    return reads(field) && (aggregates() || query.mentions[field] > selected);
}

bool Statement::matches_integer(std::size_t field) const {
    return prepared_->query.matched.contains(field);
}

std::optional<std::size_t> Statement::source_of(std::size_t column) const {
    const auto& sources = prepared_->query.sources;
    return column < sources.size() ? sources[column] : std::nullopt;
}

bool Statement::drops_rows() const { return can_drop_rows(prepared_->query.planned.plan); }

Statement Statement::with_row_ids() const {
    if (aggregates()) {
        fail(ErrorKind::usage, "the statement aggregates, so its rows have no ids");
    }
    const sql::Query& query = prepared_->query;
    return Statement(std::make_shared<const PreparedStatement>(
        prepared_->executor, query.text.all(), query.input, true));
}

} // namespace texeldb
