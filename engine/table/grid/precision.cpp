#include "table/grid/precision.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "column/decimals.hpp"
#include "column/exact.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

std::optional<std::size_t> first_rounded(const ColumnView& integers, Type real) {
    return parallel_find(integers.size(), [&](std::size_t row) {
        return floor_in(real, integers, row).fit != Floor::Fit::exact;
    });
}

bool all_read_back(std::span<const double> values) {
    return !parallel_find(values.size(),
                          [&](std::size_t i) { return !reads_back_from_float32(values[i]); });
}

bool float32_holds(const TableData& grid, const Column& channel, bool from_text) {
    if (channel.type() == Type::float64) {
        return from_text && all_read_back(channel.values<double>());
    }
    if (is_float(channel.type().element) || !first_rounded(channel, Type::float32)) {
        return true;
    }
    if (const auto row = first_rounded(channel, Type::float64)) {
        fail(ErrorKind::data,
             "channel '{}' is {} at {}, which float64 would round; allow that with --precision f64",
             channel.name(), channel.format(*row), describe_node(grid, *row));
    }
    return false;
}

/// An inverse answers with coordinates, in the type of the values.
bool float32_serves(const TableData& grid, const Axis& axis) {
    const bool is_answer =
        std::ranges::count(grid.definition.inverses, axis.name, &Inverse::axis) > 0;
    return float32_resolves(axis, is_answer) && (!axis.input || all_read_back(axis.input->to)) &&
           (!is_answer || axis.precision == Precision::f32 || all_read_back(axis.nodes));
}

} // namespace

Precision lossless_precision(const TableData& grid, bool from_text) {
    bool fits = std::ranges::all_of(grid.definition.axes,
                                    [&](const Axis& axis) { return float32_serves(grid, axis); });
    // Akima's slopes tell straight from bent, and rounding would bend what was written straight.
    // On several axes they are also taken of values that other axes have blended.
    for (std::size_t axis = 0; axis < grid.definition.axes.size(); ++axis) {
        if (grid.definition.method_of(axis) == Method::akima) {
            from_text = false;
            fits = fits && grid.definition.axes.size() == 1;
        }
    }
    for (const std::size_t channel : grid.value_columns()) {
        fits = float32_holds(grid, grid.columns[channel], from_text) && fits;
    }
    return fits ? Precision::f32 : Precision::f64;
}

} // namespace texeldb::detail
