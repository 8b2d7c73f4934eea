#pragma once

#include "base/addresses.hpp"
#include "column/values.hpp"

/// Columns of 128 bits: addresses and UUIDs.
namespace texeldb::detail {

inline Uint128 uint128_at(const ColumnView& column, std::size_t row) {
    return Uint128::at(column.data(), row);
}

/// One half of each row, as a uint64. An integer stands for `address_numbered`.
std::uint64_t half_at(const ColumnView& column, std::size_t row, std::size_t half);
Column from_halves(const Column& high, const Column& low, Type type);

/// Whether `as_128_bits` takes that type.
bool can_become(Type target, ColumnType given);
/// From strings, of which an empty one is null, from `uint8[16]`, or from whole numbers. An error
/// names the row, counting from `first_row`. Bare codes are those of `strings`.
Column as_128_bits(const std::string& name, const ColumnView& given, Type target,
                   const Dictionary* strings = nullptr, std::uint64_t first_row = 0);

} // namespace texeldb::detail
