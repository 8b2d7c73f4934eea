#pragma once

#include "plan/operators.hpp"

#include <texeldb/statement.hpp>

/// Values that a user spelt or handed in, as values of a statement's types other than string.
namespace texeldb::detail::sql {

/// Empty if the text is not a number, a boolean or a time, whichever the type is. An integer type
/// reads only whole numbers, and a timestamp is in nanoseconds only if it has some.
std::optional<Value> read_value(Type type, std::string_view text);

/// The integer that `10.0.0.1` or `+15555550100` spells.
std::optional<std::int64_t> read_address(std::string_view text);

/// Empty if the text is not a value of the type.
std::optional<Datum> read_as(Type type, std::string_view text);
/// How such a text looks.
std::string_view spelling_of(Type type);

/// Empty if the type cannot hold it. Only a float type rounds.
std::optional<Datum> value_as(Type type, const Value& value);
/// Refers to the value, which is neither null nor a string.
ColumnView view_of(const Value& value);
std::string describe(const Value& value);

/// A number as it was written, without a float's rounding.
struct Decimal {
    bool negative = false;
    std::optional<std::uint64_t> whole{}; ///< Without the sign. Empty beyond 64 bits.
    std::string fraction{};               ///< The digits after the point, up to the last but 0.

    /// The whole part, or the next integer away from zero. Empty beyond int64 and uint64.
    [[nodiscard]] std::optional<Value> integer(bool next) const;
};

/// The text is digits, perhaps with a sign, a point and an exponent.
Decimal read_decimal(std::string_view text);

/// Whether the number reads back from a float32 as it is written: 0.1 does, and 16777217 does not.
bool fits_float32(double written);
/// Whether a float32 is as near to it as to the result of an operation, and changes no integer.
bool is_near_float32(double number);

} // namespace texeldb::detail::sql
