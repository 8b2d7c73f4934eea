#pragma once

#include "run/statement/strings.hpp"
#include "sql/query.hpp"

namespace texeldb::detail::sql {

/// What each of a statement's slots holds, given a value for each `?`.
std::vector<Datum> fill_slots(const Query& query, std::span<const Value> values, Strings& strings);

} // namespace texeldb::detail::sql
