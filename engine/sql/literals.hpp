#pragma once

#include "query/operators.hpp"

#include <texeldb/statement.hpp>

/// Values that a user spelt or handed in, as values of a statement's types other than string.
namespace texeldb::detail::sql {

/// Empty if the text is not a value of the type.
std::optional<Datum> read_as(Type type, std::string_view text);
/// How such a text looks.
std::string_view spelling_of(Type type);

/// Empty if the type cannot hold it. Only a float type rounds.
std::optional<Datum> value_as(Type type, const Value& value);
std::string describe(const Value& value);

} // namespace texeldb::detail::sql
