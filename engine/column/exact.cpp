#include "column/exact.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace texeldb::detail {
namespace {

using Fit = Floor::Fit;

template <class T>
Floor floor_of(T value, Fit fit) {
    Floor floor{0, fit};
    std::memcpy(&floor.bits, &value, sizeof value);
    return floor;
}

template <std::integral To, std::integral From>
Floor floor_as(From value) {
    using Limits = std::numeric_limits<To>;
    if (std::cmp_less(value, Limits::min())) {
        return floor_of(Limits::min(), Fit::below_all);
    }
    return std::cmp_greater(value, Limits::max()) ? floor_of(Limits::max(), Fit::above)
                                                  : floor_of(static_cast<To>(value), Fit::exact);
}

template <std::integral To>
Floor floor_as(double value) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) {
        return floor_of(Limits::max(), Fit::nan);
    }
    if (value < static_cast<double>(Limits::min())) {
        return floor_of(Limits::min(), Fit::below_all);
    }
    if (value >= std::ldexp(1.0, Limits::digits)) {
        return floor_of(Limits::max(), Fit::above);
    }
    const double whole = std::floor(value);
    return floor_of(static_cast<To>(whole), whole == value ? Fit::exact : Fit::above);
}

template <std::floating_point To>
Floor step_down(To rounded) {
    return floor_of(std::nextafter(rounded, -std::numeric_limits<To>::infinity()), Fit::above);
}

template <std::floating_point To>
Floor floor_as(double value) {
    if (std::isnan(value)) {
        return floor_of(std::numeric_limits<To>::quiet_NaN(), Fit::nan);
    }
    const auto rounded = static_cast<To>(value);
    return rounded > value ? step_down(rounded)
                           : floor_of(rounded, rounded == value ? Fit::exact : Fit::above);
}

template <std::floating_point To, std::integral From>
Floor floor_as(From value) {
    const auto rounded = static_cast<To>(value);
    if (rounded >= std::ldexp(1.0, std::numeric_limits<From>::digits) ||
        static_cast<From>(rounded) > value) {
        return step_down(rounded);
    }
    return floor_of(rounded, static_cast<From>(rounded) == value ? Fit::exact : Fit::above);
}

template <class From>
Floor floor_number(Type target, From value) {
    switch (target) {
    case Type::uint64:
        return floor_as<std::uint64_t>(value);
    case Type::float32:
        return floor_as<float>(value);
    case Type::float64:
        return floor_as<double>(value);
    default:
        return floor_as<std::int64_t>(value);
    }
}

Floor floor_time(Type target, Type source, std::int64_t ticks) {
    using Limits = std::numeric_limits<std::int64_t>;
    if (tick_nanoseconds(source) <= tick_nanoseconds(target)) {
        const std::int64_t step = tick_nanoseconds(target) / tick_nanoseconds(source);
        const std::int64_t steps = floor_divide(ticks, step);
        const Fit fit = ticks % step == 0 ? Fit::exact : Fit::above;
        return target == Type::date ? floor_of(static_cast<std::int32_t>(steps), fit)
                                    : floor_of(steps, fit);
    }
    const std::int64_t factor = tick_nanoseconds(source) / tick_nanoseconds(target);
    if (ticks < Limits::min() / factor) {
        return floor_of(Limits::min(), Fit::below_all);
    }
    return ticks > Limits::max() / factor ? floor_of(Limits::max(), Fit::above)
                                          : floor_of(ticks * factor, Fit::exact);
}

} // namespace

Floor floor_in(Type target, const ColumnView& column, std::size_t index) {
    const Type source = column.type().element;
    if (is_time(source)) {
        return floor_time(target, source, static_cast<std::int64_t>(integer_at(column, index)));
    }
    return visit_storage(source, [&]<class T>(T) {
        const T value = load<T>(column.data(), index);
        if constexpr (!std::is_integral_v<T>) {
            return floor_number(target, to_double(value));
        } else if constexpr (std::is_signed_v<T>) {
            return floor_number(target, std::int64_t{value});
        } else {
            return floor_number(target, std::uint64_t{value});
        }
    });
}

} // namespace texeldb::detail
