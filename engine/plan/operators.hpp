#pragma once

#include "column/exact.hpp"

#include <array>

/// What a statement can compute from single values, and the host's way to do it.
namespace texeldb::detail {

/// Unless it says otherwise, an operator takes arguments of its own type, and is null if one is.
enum class Operator : std::uint8_t {
    add,
    subtract,
    multiply,
    divide,         ///< Of floats.
    quotient,       ///< Of integers, towards zero. Null for a divisor of zero, like `remainder`.
    remainder,      ///< Of integers.
    floor_quotient, ///< By a positive divisor.
    negate,         ///< Of a float.
    function,       ///< Of floats; the detail is its place in `math_functions`.

    // These also compare an int64 with a uint64. A NaN is the greatest float, and equals itself.
    equal,
    less,
    less_equal,
    among, ///< Whether its `order_key` is in the plan's list with the detail's number.

    // These can have a value although an argument is null or has failed.
    both,
    either,
    choose, ///< The second argument if the first is true, and otherwise the third.
    coalesce,

    negation,
    is_null,
    cast,     ///< Changes no units: a time is its integer. See `exactly` for the detail.
    calendar, ///< The `CalendarPart` in the detail, of a number of days.
    random,
    floor,        ///< As `floor_in`. The detail is a set of `fits` that make it null, and
                  ///< `fails_if_blurred`.
    fit,          ///< Of a value and its `floor`: whether it fits in one of the ways in the detail.
    element,      ///< Of a vector; the detail is its place.
    known_string, ///< Fails on a code that stands for no string.
    rank,         ///< A string's place in the order of all the known ones.
    address,      ///< The int64 that a known string spells. Fails if it is no address.
    half,         ///< As `half_at`; the detail says which.
};

/// As a cast's detail: it also fails on an integer that the float would round.
inline constexpr std::size_t exactly = 1;

template <class... Fits>
constexpr std::size_t fits(Fits... each) {
    return ((std::size_t{1} << static_cast<unsigned>(each)) | ...);
}
/// For a `floor` that is null unless it equals the value.
inline constexpr std::size_t as_key =
    fits(Floor::Fit::above, Floor::Fit::below_all, Floor::Fit::nan);
inline constexpr std::size_t fails_if_blurred = 16;

enum class CalendarPart : std::uint8_t { year, month, day };

struct MathFunction {
    std::string_view name; ///< In OpenCL C.
    std::size_t arguments;
    double (*on_host)(double, double);
};

std::span<const MathFunction> math_functions();

/// One value: the bits of a float, or an integer extended to 64 bits. A null's are 0.
struct Datum {
    std::uint64_t bits = 0;
    bool null = false;
    /// One more than the number of the check that failed on the way to it. It is then null too.
    /// A failure is an error only if it reaches the result, so untaken branches raise none.
    std::uint16_t fault = 0;

    [[nodiscard]] bool is_true() const { return bits != 0; }
    [[nodiscard]] std::int64_t integer() const { return static_cast<std::int64_t>(bits); }
};

inline constexpr Datum null_datum{0, true};

Datum datum_at(const ColumnView& column, std::size_t row);
/// A number of that type, rounded to a double, and a double rounded to that float type.
double real_of(Type type, Datum value);
Datum real_datum(Type type, double value);

/// An unsigned integer in the order of the values, of 32 bits unless the type has 64; and back.
std::uint64_t order_key(Type type, Datum value);
Datum from_order_key(Type type, std::uint64_t key);

/// The least and greatest of an integer, a boolean, a time or a code.
std::pair<std::int64_t, std::uint64_t> extremes_of(Type type);

/// An operator with its types.
struct Operation {
    Operator op = Operator::cast;
    Type type = Type::int64;
    std::array<Type, 2> operands{}; ///< Of the first two arguments.
    std::size_t detail = 0;
    std::uint16_t fault = 0; ///< What a failure gives.

    /// For the operators that need nothing but their arguments.
    [[nodiscard]] Datum apply(std::span<const Datum> arguments) const;
};

constexpr bool needs_only_arguments(Operator op) {
    return op != Operator::among && op < Operator::element;
}

constexpr bool is_lazy(Operator op) { return op >= Operator::both && op <= Operator::coalesce; }

} // namespace texeldb::detail
