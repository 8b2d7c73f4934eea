#pragma once

#include <texeldb/export.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace texeldb {

enum class Type : std::uint8_t {
    boolean, ///< One byte, 0 or 1.
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float16,
    float32,
    float64,
    date,         ///< int32 days since 1970-01-01.
    timestamp,    ///< int64 microseconds since 1970-01-01T00:00Z.
    string,       ///< uint32 code in a `Dictionary`.
    timestamp_ns, ///< int64 nanoseconds since 1970-01-01T00:00Z: the years 1678 to 2261.
    ip,           ///< The 16 bytes of an IPv6 address. IPv4's a.b.c.d is ::ffff:a.b.c.d.
    uuid,         ///< 16 bytes, in the order that they are written.
};

struct Half {
    std::uint16_t bits = 0;
    friend bool operator==(Half, Half) = default;
};

struct Date {
    std::int32_t days = 0;
    friend bool operator==(Date, Date) = default;
};

struct Timestamp {
    std::int64_t microseconds = 0;
    friend bool operator==(Timestamp, Timestamp) = default;
};

struct TimestampNs {
    std::int64_t nanoseconds = 0;
    friend bool operator==(TimestampNs, TimestampNs) = default;
};

/// In network order, as an `in6_addr` is.
struct Ip {
    std::array<std::uint8_t, 16> bytes{};
    friend bool operator==(const Ip&, const Ip&) = default;
};

struct Uuid {
    std::array<std::uint8_t, 16> bytes{};
    friend bool operator==(const Uuid&, const Uuid&) = default;
};

inline constexpr std::int64_t microseconds_per_day = 86'400'000'000;

TEXELDB_API float to_float(Half value);
/// Rounds to nearest, ties to even.
TEXELDB_API Half to_half(double value);

constexpr bool is_signed(Type type) { return type >= Type::int8 && type <= Type::int64; }
constexpr bool is_unsigned(Type type) { return type >= Type::uint8 && type <= Type::uint64; }
constexpr bool is_integer(Type type) { return is_signed(type) || is_unsigned(type); }
constexpr bool is_float(Type type) { return type >= Type::float16 && type <= Type::float64; }
constexpr bool is_number(Type type) { return is_integer(type) || is_float(type); }
constexpr bool is_timestamp(Type type) {
    return type == Type::timestamp || type == Type::timestamp_ns;
}
constexpr bool is_time(Type type) { return type == Type::date || is_timestamp(type); }
constexpr bool is_128_bit(Type type) { return type == Type::ip || type == Type::uuid; }

/// The nanoseconds in one step of a date or a timestamp.
constexpr std::int64_t tick_nanoseconds(Type time) {
    return time == Type::date ? microseconds_per_day * 1000 : time == Type::timestamp ? 1000 : 1;
}

/// Bytes of one value.
TEXELDB_API std::size_t size_of(Type type);

/// What one row of a column holds: a scalar, or a vector of `length` numbers.
struct ColumnType {
    constexpr ColumnType(Type element_type = Type::float32, std::uint32_t vector_length = 1)
        : element(element_type), length(vector_length) {}

    [[nodiscard]] bool is_vector() const { return length != 1; }
    [[nodiscard]] std::size_t bytes() const { return size_of(element) * length; }
    friend bool operator==(ColumnType, ColumnType) = default;

    Type element;
    std::uint32_t length;
};

/// "bool", "int32", "float32[4]" and so on.
TEXELDB_API std::string to_string(ColumnType type);
/// The reverse of `to_string`; also takes "i32", "u8", "f64" and the like.
TEXELDB_API ColumnType parse_type(std::string_view text);

/// The C++ types that stand for a `Type`.
template <class T>
concept Scalar =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8 && !std::is_same_v<T, char>) ||
    std::is_same_v<T, Half> || std::is_same_v<T, Date> || std::is_same_v<T, Timestamp> ||
    std::is_same_v<T, TimestampNs> || std::is_same_v<T, Ip> || std::is_same_v<T, Uuid>;

template <Scalar T>
constexpr Type type_of() {
    if constexpr (std::is_same_v<T, bool>) {
        return Type::boolean;
    } else if constexpr (std::is_same_v<T, Half>) {
        return Type::float16;
    } else if constexpr (std::is_same_v<T, Date>) {
        return Type::date;
    } else if constexpr (std::is_same_v<T, Timestamp>) {
        return Type::timestamp;
    } else if constexpr (std::is_same_v<T, TimestampNs>) {
        return Type::timestamp_ns;
    } else if constexpr (sizeof(T) == 16) {
        return std::is_same_v<T, Ip> ? Type::ip : Type::uuid;
    } else if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? Type::float32 : Type::float64;
    } else {
        constexpr int doublings = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
        constexpr Type narrowest = std::is_signed_v<T> ? Type::int8 : Type::uint8;
        return static_cast<Type>(static_cast<int>(narrowest) + doublings);
    }
}

/// Read-only bytes with shared ownership.
struct SharedBytes {
    std::shared_ptr<const void> data{};
    std::size_t size = 0;

    /// Takes the vector over without copying it.
    template <class T>
    static SharedBytes of(std::vector<T> values) {
        auto owner = std::make_shared<const std::vector<T>>(std::move(values));
        return {std::shared_ptr<const void>(owner, owner->data()), owner->size() * sizeof(T)};
    }
};

} // namespace texeldb
