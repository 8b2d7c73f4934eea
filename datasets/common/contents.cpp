#include "common/contents.hpp"

#include "text/numbers.hpp"

#include <cmath>

namespace texeldb::datasets {
namespace {

bool holds_value(const ColumnView& column, std::size_t row, const Number& wanted) {
    const Type type = column.type().element;
    const double value = column.number(row);
    if (is_integer(type)) {
        return value == wanted.value && wanted.fits(type) &&
               (std::abs(value) < 0x1p53 ||
                static_cast<const std::uint64_t*>(column.data())[row] == wanted.bits());
    }
    const double stored = type == Type::float64   ? wanted.value
                          : type == Type::float32 ? static_cast<float>(wanted.value)
                                                  : to_float(to_half(wanted.value));
    return value == stored || (std::isnan(value) && std::isnan(stored));
}

} // namespace

std::vector<double> even_nodes(double first, double last, std::size_t count) {
    std::vector<double> nodes(count, last);
    for (std::size_t i = 0; i + 1 < count; ++i) {
        nodes[i] = first + (last - first) * static_cast<double>(i) / static_cast<double>(count - 1);
    }
    return nodes;
}

Column with_nulls_where(const Column& column, const std::function<bool(std::size_t)>& is_missing) {
    std::vector<std::uint8_t> nulls(column.size());
    for (std::size_t row = 0; row < nulls.size(); ++row) {
        nulls[row] = column.is_null(row) || is_missing(row) ? 1 : 0;
    }
    return contains(nulls, 1) ? column.with_nulls(std::move(nulls)) : column;
}

Column without_missing(const Column& column, const std::string& missing) {
    const ColumnView view = column;
    if (column.type() == Type::string) {
        return with_nulls_where(column, [&](std::size_t row) { return view.text(row) == missing; });
    }
    const Number number = parse_number(missing);
    if (!number || column.type().is_vector() || !is_number(column.type().element)) {
        return column;
    }
    return with_nulls_where(column,
                            [&](std::size_t row) { return holds_value(view, row, number); });
}

Column as_text(const Column& column) {
    Names texts(column.size());
    for (std::size_t row = 0; row < texts.size(); ++row) {
        texts[row] = column.format(row);
    }
    return Column(column.name(), ColumnView(texts).with_nulls(column.nulls()));
}

} // namespace texeldb::datasets
