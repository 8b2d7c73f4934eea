#pragma once

#include "sql/plan/typing.hpp"

/// Addresses and UUIDs, which a plan computes with as their two halves.
namespace texeldb::detail::sql {

/// Empty unless the term is one of those.
std::optional<Type> type_of_128_bits(const Typing& typing, const Term& term);

/// Of a term of that type, of text or a column of the input's strings that spell one, or of an
/// integer that numbers an address.
std::vector<NodeId> halves_of(Typing& typing, const Term& term, Type type);

/// For `equal`, `less` and `less_equal`.
NodeId compare_128_bits(Typing& typing, Operator op, const Term& a, const Term& b, Type type);

} // namespace texeldb::detail::sql
