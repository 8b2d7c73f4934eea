#pragma once

#include "table/table_data.hpp"

#include <array>

/// What cubic and pchip interpolation need besides a grid's values, all in float64.
/// On a log axis they are splines in the coordinate's logarithm, and likewise for a log channel.
namespace texeldb::detail {

constexpr bool is_smooth(Method method) {
    return method == Method::cubic || method == Method::pchip;
}

/// A curve's slope at each of its knots. Steps and missing values split it into separate splines.
std::vector<double> curve_slopes(const TableData& table, std::size_t column);

/// The B-spline coefficients of a grid with several axes, last axis varying fastest.
std::vector<double> spline_coefficients(const TableData& table, std::size_t column);

/// The number of coefficients along each axis. Cell i of an axis uses those from i to i + 3.
std::vector<std::size_t> spline_shape(const Lattice& lattice);

/// Constant term first.
using Cubic = std::array<double, 4>;

/// The weights of a cell's four coefficients, as polynomials in the fraction of the cell.
std::array<Cubic, 4> spline_weights(const Knots& knots, bool log, std::size_t cell);

/// A smooth grid of several axes is a spline; a smooth curve keeps its slopes instead.
inline bool is_spline(const TableDefinition& rules) {
    return is_smooth(rules.method) && rules.axes.size() > 1;
}

} // namespace texeldb::detail
