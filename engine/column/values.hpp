#pragma once

#include <texeldb/column.hpp>

#include <bit>
#include <cstring>

/// Reading single values whose type is known only at run time.
namespace texeldb::detail {

static_assert(std::endian::native == std::endian::little, "packs and texels are little-endian");

inline constexpr std::uint32_t no_row = 0xFFFFFFFF;
inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

/// Whether a row is moved as the bytes that it is, since no one number holds it.
inline bool is_compound(ColumnType type) { return type.is_vector() || is_128_bit(type.element); }

[[noreturn]] void refuse_as_number(Type type);

/// Calls `action` with a zero of the C++ type that stores `type`, which has at most 64 bits.
template <class Action>
decltype(auto) visit_storage(Type type, Action&& action) {
    switch (type) {
    case Type::int8:
        return action(std::int8_t{});
    case Type::int16:
        return action(std::int16_t{});
    case Type::int32:
    case Type::date:
        return action(std::int32_t{});
    case Type::int64:
    case Type::timestamp:
    case Type::timestamp_ns:
        return action(std::int64_t{});
    case Type::uint16:
        return action(std::uint16_t{});
    case Type::uint32:
    case Type::string:
        return action(std::uint32_t{});
    case Type::uint64:
        return action(std::uint64_t{});
    case Type::float16:
        return action(Half{});
    case Type::float32:
        return action(float{});
    case Type::float64:
        return action(double{});
    case Type::ip:
    case Type::uuid:
        refuse_as_number(type);
    default:
        return action(std::uint8_t{});
    }
}

template <class T>
T load(const void* array, std::size_t index) {
    T value;
    std::memcpy(&value, static_cast<const std::byte*>(array) + index * sizeof(T), sizeof(T));
    return value;
}

template <class T>
void store(void* array, std::size_t index, T value) {
    std::memcpy(static_cast<std::byte*>(array) + index * sizeof(T), &value, sizeof(T));
}

/// Floats count outwards from the middle of their range, so that -0 and +0 are one value.
constexpr std::uint64_t ordered_float_bits(std::uint64_t bits, std::uint64_t sign) {
    return (bits & sign) != 0 ? sign - (bits ^ sign) : sign + bits;
}

/// An unsigned integer that orders as the value does, with no gaps between neighbouring values.
/// Every integer but a uint64 maps as an int64. kernels/accessors/common.cl has the same mapping.
template <class T>
constexpr std::uint64_t ordered(T value) {
    if constexpr (std::is_same_v<T, Half>) {
        return ordered_float_bits(value.bits, 0x8000);
    } else if constexpr (std::is_same_v<T, float>) {
        return ordered_float_bits(std::bit_cast<std::uint32_t>(value), 0x80000000);
    } else if constexpr (std::is_same_v<T, double>) {
        return ordered_float_bits(std::bit_cast<std::uint64_t>(value), sign_bit);
    } else if constexpr (std::is_same_v<T, std::uint64_t>) {
        return value;
    } else {
        return static_cast<std::uint64_t>(std::int64_t{value}) ^ sign_bit;
    }
}

inline std::uint64_t ordered_at(const ColumnView& column, std::size_t index) {
    return visit_storage(column.type().element,
                         [&]<class T>(T) { return ordered(load<T>(column.data(), index)); });
}

/// What turns an integer's `ordered` value into its 64 bits of two's complement, and back.
constexpr std::uint64_t order_flip(Type type) { return type == Type::uint64 ? 0 : sign_bit; }

/// An integer, a boolean, a time or a code, extended to 64 bits.
inline std::uint64_t integer_at(const ColumnView& column, std::size_t index) {
    return ordered_at(column, index) ^ order_flip(column.type().element);
}

template <class T>
double to_double(T value) {
    if constexpr (std::is_same_v<T, Half>) {
        return to_float(value);
    } else {
        return static_cast<double>(value);
    }
}

/// Rounds towards minus infinity, unlike `/`.
constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// Other values with the name, the unit and the nulls of `model`.
Column with_values(const Column& model, ColumnType type, SharedBytes values,
                   std::shared_ptr<const Dictionary> dictionary = {});

/// The given rows of a column, in that order.
Column take(const Column& column, std::span<const std::uint32_t> rows);

} // namespace texeldb::detail
