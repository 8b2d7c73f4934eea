#pragma once

#include "sql/plan/typing.hpp"

/// Terms as the arguments of a lookup. What `InputAdapter` does for a caller's arrays on the host,
/// these do with nodes, since a statement's arguments may be computed on the device.
namespace texeldb::detail::sql {

/// For a row number or a part of a key. Null where no value of its type equals the term.
NodeId key_argument(Typing& typing, const Term& term, const Parameter& parameter);

/// A place among a table's bounds.
struct Sought {
    NodeId value = 0;
    std::optional<NodeId> just_above{};

    friend bool operator==(const Sought&, const Sought&) = default;
};

Sought value_argument(Typing& typing, const Term& term, const TableData& table);
/// For `t.time < x`: the greatest value below the place.
Sought just_below(Graph& graph, const Sought& sought);

NodeId coordinate_argument(Typing& typing, const Term& term, std::size_t table, std::size_t axis);

} // namespace texeldb::detail::sql
