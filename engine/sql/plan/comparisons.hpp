#pragma once

#include "sql/plan/typing.hpp"

/// Comparisons, which are exact whatever the types of their two sides.
namespace texeldb::detail::sql {

/// `symbol` is one of = <> < <= > >=.
NodeId compare(Typing& typing, std::string_view symbol, const Term& a, const Term& b);

/// `sought IN (items)`.
NodeId is_among(Typing& typing, const Term& sought, std::span<const Term> items);

} // namespace texeldb::detail::sql
