#pragma once

#include "column/values.hpp"

/// Loops over a block's values of one node.
namespace texeldb::detail {

/// Where a node's values and nulls go. The nulls already have a 1 wherever an argument is null.
/// What is written as the value of a null does not matter.
struct Room {
    std::byte* values = nullptr;
    std::uint8_t* nulls = nullptr;
};

using Arguments = std::span<const ColumnView>;

/// Calls `action` with a zero of the unsigned type that has 1, 2, 4 or 8 bytes.
template <class Action>
void visit_width(std::size_t bytes, const Action& action) {
    bytes == 8   ? action(std::uint64_t{})
    : bytes == 4 ? action(std::uint32_t{})
    : bytes == 2 ? action(std::uint16_t{})
                 : action(std::uint8_t{});
}

/// Calls `action` with a size that the compiler knows, if it is a usual one.
template <class Action>
void visit_size(std::size_t bytes, const Action& action) {
    if (bytes == 16) {
        action(std::integral_constant<std::size_t, 16>());
    } else if (bytes <= 8 && std::has_single_bit(bytes)) {
        visit_width(bytes,
                    [&]<class T>(T) { action(std::integral_constant<std::size_t, sizeof(T)>()); });
    } else {
        action(bytes);
    }
}

/// Integers, booleans, times or codes, as `Datum::bits`.
void widen_integers(const ColumnView& values, std::uint64_t* wide);

/// Copies rows of that many bytes: `to[i] = from[rows[i]]`. The two may be one array if `rows`
/// ascend.
void gather_rows(const void* from, std::span<const std::uint32_t> rows, std::size_t bytes,
                 void* to);

} // namespace texeldb::detail
