#pragma once

#include "plan/arguments.hpp"
#include "sql/plan/typing.hpp"

/// Terms as the arguments of a lookup.
namespace texeldb::detail::sql {

/// For a row number or a column of a key, as `Match::arguments`. Null where no value of its type
/// equals the term.
std::vector<NodeId> key_argument(Typing& typing, const Term& term, const Parameter& parameter);

Sought value_argument(Typing& typing, const Term& term, const TableData& table,
                      Direction direction = Direction::backward);

NodeId coordinate_argument(Typing& typing, const Term& term, std::size_t table, std::size_t axis);

} // namespace texeldb::detail::sql
