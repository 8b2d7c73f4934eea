#pragma once

#include "plan/arguments.hpp"
#include "sql/plan/typing.hpp"

/// Terms as the arguments of a lookup.
namespace texeldb::detail::sql {

/// For a row number or a part of a key. Null where no value of its type equals the term.
NodeId key_argument(Typing& typing, const Term& term, const Parameter& parameter);

Sought value_argument(Typing& typing, const Term& term, const TableData& table);
/// For `t.time < x`: the greatest value below the place.
Sought just_below(Graph& graph, const Sought& sought);

NodeId coordinate_argument(Typing& typing, const Term& term, std::size_t table, std::size_t axis);

} // namespace texeldb::detail::sql
