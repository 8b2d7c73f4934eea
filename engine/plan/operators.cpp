#include "plan/operators.hpp"

#include "column/calendar.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <limits>
#include <utility>

namespace texeldb::detail {
namespace {

/// Empty for a failure.
using Checked = std::optional<Datum>;

constexpr std::array<MathFunction, 23> functions{{
    {"fabs", 1, [](double x, double) { return std::abs(x); }},
    {"floor", 1, [](double x, double) { return std::floor(x); }},
    {"ceil", 1, [](double x, double) { return std::ceil(x); }},
    {"trunc", 1, [](double x, double) { return std::trunc(x); }},
    {"round", 1, [](double x, double) { return std::round(x); }},
    {"sqrt", 1, [](double x, double) { return std::sqrt(x); }},
    {"cbrt", 1, [](double x, double) { return std::cbrt(x); }},
    {"exp", 1, [](double x, double) { return std::exp(x); }},
    {"log", 1, [](double x, double) { return std::log(x); }},
    {"log10", 1, [](double x, double) { return std::log10(x); }},
    {"log2", 1, [](double x, double) { return std::log2(x); }},
    {"sin", 1, [](double x, double) { return std::sin(x); }},
    {"cos", 1, [](double x, double) { return std::cos(x); }},
    {"tan", 1, [](double x, double) { return std::tan(x); }},
    {"asin", 1, [](double x, double) { return std::asin(x); }},
    {"acos", 1, [](double x, double) { return std::acos(x); }},
    {"atan", 1, [](double x, double) { return std::atan(x); }},
    {"sinh", 1, [](double x, double) { return std::sinh(x); }},
    {"cosh", 1, [](double x, double) { return std::cosh(x); }},
    {"tanh", 1, [](double x, double) { return std::tanh(x); }},
    {"atan2", 2, [](double y, double x) { return std::atan2(y, x); }},
    {"pow", 2, [](double x, double y) { return std::pow(x, y); }},
    {"fmod", 2, [](double x, double y) { return std::fmod(x, y); }},
}};

Datum truth(bool value) { return {value ? 1U : 0U}; }
Datum whole(std::int64_t value) { return {static_cast<std::uint64_t>(value)}; }

/// Any int64 or uint64, so that arithmetic on either needs one set of overflow checks.
struct Signed {
    bool negative = false;
    std::uint64_t magnitude = 0;

    static Signed of(Type type, Datum value) {
        const bool negative = type != Type::uint64 && value.integer() < 0;
        return {negative, negative ? 0 - value.bits : value.bits};
    }

    [[nodiscard]] Checked as(Type type) const {
        const auto [least, greatest] = extremes_of(type);
        if (magnitude > (negative ? 0 - static_cast<std::uint64_t>(least) : greatest)) {
            return std::nullopt;
        }
        return Datum{negative ? 0 - magnitude : magnitude};
    }
};

Checked sum_of(Type type, Signed a, Signed b) {
    if (a.negative == b.negative) {
        const std::uint64_t sum = a.magnitude + b.magnitude;
        return sum < a.magnitude ? std::nullopt : Signed{a.negative, sum}.as(type);
    }
    return a.magnitude >= b.magnitude ? Signed{a.negative, a.magnitude - b.magnitude}.as(type)
                                      : Signed{b.negative, b.magnitude - a.magnitude}.as(type);
}

Checked integer_arithmetic(Operator op, Type type, Signed a, Signed b) {
    const bool negative = a.negative != b.negative;
    if (op == Operator::add || op == Operator::subtract) {
        return sum_of(type, a, {b.negative != (op == Operator::subtract), b.magnitude});
    }
    if (op == Operator::multiply) {
        const bool fits = a.magnitude == 0 || b.magnitude <= ~std::uint64_t{0} / a.magnitude;
        return fits ? Signed{negative, a.magnitude * b.magnitude}.as(type) : std::nullopt;
    }
    if (b.magnitude == 0) {
        return null_datum;
    }
    const std::uint64_t rest = a.magnitude % b.magnitude;
    if (op == Operator::remainder) {
        return Signed{a.negative, rest}.as(type);
    }
    const bool rounds_away = op == Operator::floor_quotient && negative && rest != 0;
    return Signed{negative, a.magnitude / b.magnitude + (rounds_away ? 1 : 0)}.as(type);
}

/// A double has over twice a float's digits, so rounding its result again gives the float's own.
double real_arithmetic(const Operation& operation, double a, double b) {
    switch (operation.op) {
    case Operator::add:
        return a + b;
    case Operator::subtract:
        return a - b;
    case Operator::multiply:
        return a * b;
    case Operator::divide:
        return a / b;
    case Operator::negate:
        return -a;
    default:
        return functions.at(operation.detail).on_host(a, b);
    }
}

std::partial_ordering compare(std::array<Type, 2> types, Datum a, Datum b) {
    if (is_float(types[0])) {
        const double x = real_of(types[0], a);
        const double y = real_of(types[1], b);
        return std::isnan(x) || std::isnan(y) ? std::isnan(x) <=> std::isnan(y) : x <=> y;
    }
    // Among negative integers, as among the others, the bits ascend with the value.
    return std::pair(!Signed::of(types[0], a).negative, a.bits) <=>
           std::pair(!Signed::of(types[1], b).negative, b.bits);
}

bool loses_digits(Type from, Type to, Datum value) {
    const std::uint64_t size = Signed::of(from, value).magnitude;
    return std::cmp_greater(std::bit_width(size), std::countr_zero(size) + digits_of(to));
}

Checked cast(Type from, Type to, Datum value) {
    if (from == to) {
        return value;
    }
    if (to == Type::boolean) {
        return truth(real_of(from, value) != 0);
    }
    if (to == Type::float32 && !is_float(from)) {
        const float rounded_once = from == Type::uint64 ? static_cast<float>(value.bits)
                                                        : static_cast<float>(value.integer());
        return real_datum(to, rounded_once);
    }
    if (is_float(to)) {
        return real_datum(to, real_of(from, value));
    }
    if (!is_float(from)) {
        return Signed::of(from, value).as(to);
    }
    const double nearest = std::nearbyint(real_of(from, value));
    if (std::isnan(nearest) || std::abs(nearest) >= 0x1p64) {
        return std::nullopt;
    }
    return Signed{nearest < 0, static_cast<std::uint64_t>(std::abs(nearest))}.as(to);
}

std::int64_t calendar_part(CalendarPart part, std::int64_t days) {
    const CalendarDate date = calendar_date(days);
    if (part == CalendarPart::year) {
        return date.year;
    }
    return part == CalendarPart::month ? date.month : date.day;
}

/// SplitMix64, by Steele, Lea and Flood. The seed is mixed too, so that near seeds lie far apart.
double random_fraction(std::uint64_t seed, std::uint64_t step) {
    const auto output = [](std::uint64_t state, std::uint64_t steps) {
        state += (steps + 1) * 0x9E3779B97F4A7C15;
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9;
        state = (state ^ state >> 27) * 0x94D049BB133111EB;
        return state ^ state >> 31;
    };
    return static_cast<double>(output(output(seed, 0), step) >> 11) * 0x1p-53;
}

Checked place_exactly(const Operation& operation, Datum value) {
    const ColumnView one(operation.operands[0], &value.bits, 1);
    if ((operation.detail & fails_if_blurred) != 0 && is_blurred(one, 0)) {
        return std::nullopt;
    }
    const bool asks_fit = operation.op == Operator::fit;
    const Floor floor = floor_in(asks_fit ? operation.operands[1] : operation.type, one, 0);
    const bool listed = (operation.detail & fits(floor.fit)) != 0;
    if (asks_fit) {
        return truth(listed);
    }
    return listed ? null_datum : datum_at({operation.type, &floor.bits, 1}, 0);
}

Checked apply_to_values(const Operation& operation, Datum a, Datum b) {
    const Type from = operation.operands[0];
    switch (operation.op) {
    case Operator::equal:
        return truth(std::is_eq(compare(operation.operands, a, b)));
    case Operator::less:
        return truth(std::is_lt(compare(operation.operands, a, b)));
    case Operator::less_equal:
        return truth(std::is_lteq(compare(operation.operands, a, b)));
    case Operator::negation:
        return truth(!a.is_true());
    case Operator::cast:
        return operation.detail == exactly && loses_digits(from, operation.type, a)
                   ? std::nullopt
                   : cast(from, operation.type, a);
    case Operator::calendar:
        return whole(calendar_part(static_cast<CalendarPart>(operation.detail), a.integer()));
    case Operator::random:
        return real_datum(Type::float64, random_fraction(a.bits, b.bits));
    case Operator::floor:
    case Operator::fit:
        return place_exactly(operation, a);
    default:
        if (is_float(from)) {
            return real_datum(from, real_arithmetic(operation, real_of(from, a), real_of(from, b)));
        }
        return integer_arithmetic(operation.op, from, Signed::of(from, a), Signed::of(from, b));
    }
}

Datum apply_lazily(Operator op, std::span<const Datum> arguments) {
    const Datum a = arguments[0];
    const Datum b = arguments[1];
    if (op == Operator::choose) {
        return a.fault != 0 ? a : arguments[a.is_true() ? 1 : 2];
    }
    if (op == Operator::coalesce) {
        return a.null && a.fault == 0 ? b : a;
    }
    const bool decisive = op == Operator::either;
    if ((!a.null && a.is_true() == decisive) || (!b.null && b.is_true() == decisive)) {
        return truth(decisive);
    }
    return a.null || b.null ? Datum{0, true, a.fault != 0 ? a.fault : b.fault} : truth(!decisive);
}

} // namespace

std::span<const MathFunction> math_functions() { return functions; }

Datum datum_at(const ColumnView& column, std::size_t row) {
    if (column.is_null(row)) {
        return null_datum;
    }
    const Type type = column.type().element;
    if (is_128_bit(type)) {
        return {}; // Of such a value, only `Operator::half` needs more than that it is there.
    }
    return visit_storage(type, [&]<class T>(T) -> Datum {
        const T value = load<T>(column.data(), row);
        if constexpr (std::is_integral_v<T>) {
            return type == Type::boolean ? truth(value != 0)
                                         : whole(static_cast<std::int64_t>(value));
        } else {
            Datum datum;
            std::memcpy(&datum.bits, &value, sizeof value);
            return datum;
        }
    });
}

double real_of(Type type, Datum value) {
    return visit_storage(type, [&]<class T>(T) { return to_double(load<T>(&value.bits, 0)); });
}

Datum real_datum(Type type, double value) {
    if (type == Type::float16) {
        return {to_half(value).bits};
    }
    return {type == Type::float32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                  : std::bit_cast<std::uint64_t>(value)};
}

std::uint64_t order_key(Type type, Datum value) {
    const std::uint64_t top = size_of(type) == 8 ? sign_bit : 0x80000000;
    const std::uint64_t all = top | (top - 1);
    if (is_float(type)) {
        return std::isnan(real_of(type, value)) ? all : ordered_float_bits(value.bits, top);
    }
    return extremes_of(type).first < 0 ? (value.bits + top) & all : value.bits;
}

Datum from_order_key(Type type, std::uint64_t key) {
    const std::uint64_t top = size_of(type) == 8 ? sign_bit : 0x80000000;
    if (!is_float(type)) {
        return {extremes_of(type).first < 0 ? key - top : key};
    }
    if (key == (top | (top - 1))) {
        return real_datum(type, std::numeric_limits<double>::quiet_NaN());
    }
    return {key >= top ? key - top : top | (top - key)};
}

std::pair<std::int64_t, std::uint64_t> extremes_of(Type type) {
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - 8 * size_of(type));
    if (is_signed(type) || is_time(type)) {
        return {static_cast<std::int64_t>(~(all >> 1)), all >> 1};
    }
    return {0, type == Type::boolean ? 1 : all};
}

Datum Operation::apply(std::span<const Datum> arguments) const {
    if (is_lazy(op)) {
        return apply_lazily(op, arguments);
    }
    const Datum a = arguments.front();
    const Datum b = arguments.back();
    if (a.fault != 0 || b.fault != 0) {
        return a.fault != 0 ? a : b;
    }
    if (op == Operator::is_null) {
        return truth(a.null);
    }
    return a.null || b.null ? null_datum
                            : apply_to_values(*this, a, b).value_or(Datum{0, true, fault});
}

} // namespace texeldb::detail
