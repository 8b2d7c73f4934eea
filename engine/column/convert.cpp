#include "base/fail.hpp"
#include "column/exact.hpp"
#include "column/identifiers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace texeldb {
namespace {

using namespace detail;

[[noreturn]] void refuse(const Column& column, std::size_t row, Type target) {
    fail(ErrorKind::data, "column '{}', row {}: {} does not fit in {}", column.name(), row,
         column.format(row), to_string(target));
}

template <class To>
To rounded_to(double value) {
    if constexpr (std::is_same_v<To, Half>) {
        return to_half(value);
    } else {
        return static_cast<To>(value);
    }
}

/// What a 64-bit integer loses on its way to a double.
double lost_in_double(const ColumnView& view, std::size_t index, double rounded) {
    const Type type = view.type().element;
    if (!is_integer(type) || std::abs(rounded) < 0x1p53) {
        return 0;
    }
    const auto bits = load<std::uint64_t>(view.data(), index);
    const double high = std::ldexp(is_signed(type) ? static_cast<std::int32_t>(bits >> 32)
                                                   : static_cast<double>(bits >> 32),
                                   32);
    return high - rounded + static_cast<double>(bits & 0xFFFFFFFF);
}

template <class To>
void round_values(const Column& column, Type target, std::span<To> out, Converted& cost) {
    const ColumnView view = column;
    const std::size_t length = column.type().length;
    for (std::size_t index = 0; index < out.size(); ++index) {
        const std::size_t row = index / length;
        const double value = view.is_null(row) ? 0 : view.number(row, index % length);
        out[index] = rounded_to<To>(value);
        if (!std::isfinite(value) || value == 0) {
            continue;
        }
        const double error =
            std::abs(value - to_double(out[index]) + lost_in_double(view, index, value));
        if (std::isinf(error)) {
            refuse(column, row, target);
        }
        cost.worst_error = std::max(cost.worst_error, error);
        cost.worst_relative = std::max(cost.worst_relative, error / std::abs(value));
    }
}

template <class To>
void copy_exactly(const Column& column, Type target, std::span<To> out) {
    const ColumnView view = column;
    for (std::size_t index = 0; index < out.size(); ++index) {
        const std::size_t row = index / column.type().length;
        if (view.is_null(row)) {
            continue;
        }
        const Floor floor = floor_in(widened(target), view, index);
        const bool in_range = sizeof(To) == size_of(widened(target)) ||
                              (std::in_range<To>(static_cast<std::int64_t>(floor.bits)) &&
                               (target != Type::boolean || floor.bits <= 1));
        if (floor.fit != Floor::Fit::exact || !in_range) {
            refuse(column, row, target);
        }
        out[index] = static_cast<To>(floor.bits);
    }
}

Column written_out(const Column& column) {
    std::vector<std::string> texts(column.size());
    for (std::size_t row = 0; row < texts.size(); ++row) {
        ColumnView(column).format_to(texts[row], row);
    }
    return {column.name(), ColumnView(texts).with_nulls(column.nulls())};
}

} // namespace

Converted convert(const Column& column, Type target) {
    if (column.type().element == target) {
        return {column};
    }
    if (is_128_bit(target) && can_become(target, column.type())) {
        return {as_128_bits(column.name(), column, target)};
    }
    if (is_128_bit(column.type().element) && target == Type::string) {
        return {written_out(column)};
    }
    if (!comparable(column.type().element, target)) {
        fail(ErrorKind::data, "column '{}' holds {}, which cannot become {}", column.name(),
             to_string(column.type()), to_string(target));
    }
    Converted result;
    SharedBytes values = visit_storage(target, [&]<class To>(To) {
        std::vector<To> out(column.size() * column.type().length);
        if constexpr (std::is_integral_v<To>) {
            copy_exactly<To>(column, target, out);
        } else {
            round_values<To>(column, target, out, result);
        }
        return SharedBytes::of(std::move(out));
    });
    result.column = with_values(column, {target, column.type().length}, std::move(values));
    return result;
}

} // namespace texeldb
