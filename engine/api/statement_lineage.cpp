// Where a statement's rows and columns come from, for callers that carry more than its types.

#include "api/live_statement.hpp"
#include "base/fail.hpp"

#include <algorithm>

namespace texeldb {

using namespace detail;

bool Statement::computes_with(std::size_t field) const {
    const sql::Query& query = live_->query();
    const auto selected = static_cast<std::size_t>(std::ranges::count(query.sources, field));
    return reads(field) && (combines_rows() || query.mentions[field] > selected);
}

bool Statement::matches_integer(std::size_t field) const {
    return live_->query().matched.contains(field);
}

std::optional<std::size_t> Statement::source_of(std::size_t column) const {
    const auto& sources = live_->query().sources;
    return column < sources.size() ? sources[column] : std::nullopt;
}

bool Statement::combines_rows() const {
    return live_->query().summary || live_->query().arrangement.distinct;
}

bool Statement::drops_rows() const { return live_->drops_rows(); }

Statement Statement::with_row_ids() const {
    if (combines_rows()) {
        fail(ErrorKind::usage, "the statement aggregates or is DISTINCT, so its rows have no ids");
    }
    return Statement(live_->with_row_ids());
}

} // namespace texeldb
