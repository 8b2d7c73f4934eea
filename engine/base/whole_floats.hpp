#pragma once

#include <texeldb/column.hpp>

#include <cmath>
#include <cstdint>
#include <string>

/// Floats that serve as integers, such as keys and row numbers.
namespace texeldb::detail {

/// The binary digits of a float type.
constexpr int digits_of(Type real) {
    return real == Type::float64 ? 53 : real == Type::float32 ? 24 : 11;
}

/// Below this, each integer has a float of that type to itself.
constexpr double whole_limit(Type real) {
    return static_cast<double>(std::uint64_t{1} << digits_of(real));
}

/// Whether the value is a float that several integers round to, so that it cannot name one.
inline bool is_blurred(const ColumnView& column, std::size_t index) {
    const Type type = column.type().element;
    if (!is_float(type) || column.is_null(index)) {
        return false;
    }
    const double size = std::abs(column.number(index));
    return size >= whole_limit(type) && std::isfinite(size);
}

inline std::string why_blurred(Type real) {
    return "from 2^" + std::to_string(digits_of(real)) + " on, a " + to_string(real) +
           " stands for several integers";
}

} // namespace texeldb::detail
