#pragma once

#include "base/whole_floats.hpp"
#include "column/values.hpp"

/// Placing a value of one type exactly among the values of another.
namespace texeldb::detail {

/// The widest type that holds every value of `type` and compares like it: int64 for the integers
/// that fit, uint64, and otherwise the type itself.
constexpr Type widened(Type type) {
    return (is_integer(type) && type != Type::uint64) || type == Type::boolean ? Type::int64 : type;
}

/// Whether values of the two types have an order between them.
constexpr bool comparable(Type a, Type b) {
    const auto numeric = [](Type type) { return is_number(type) || type == Type::boolean; };
    return a == b || (numeric(a) && numeric(b)) || (is_time(a) && is_time(b));
}

/// Of two types of time, the one with the shorter step.
constexpr Type finer(Type a, Type b) { return tick_nanoseconds(a) < tick_nanoseconds(b) ? a : b; }

/// The greatest value of a type that is not above some other value.
struct Floor {
    enum class Fit : std::uint8_t {
        exact,
        above,     ///< The other value lies between this one and the next, or beyond the last.
        below_all, ///< There is no such value; `bits` holds the least.
        nan,       ///< `bits` holds a NaN or, of an integer type, the greatest.
    };

    std::uint64_t bits = 0; ///< As the type stores it.
    Fit fit = Fit::exact;
};

/// kernels/batch/floor.cl is its twin.
/// `target` is a `widened` type other than float16, and `comparable` with the column's.
Floor floor_in(Type target, const ColumnView& column, std::size_t index);

} // namespace texeldb::detail
