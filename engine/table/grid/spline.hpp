#pragma once

#include "table/grid/smooth.hpp"

#include <array>

/// A cubic grid of several axes as B-spline coefficients, the last axis varying fastest.
namespace texeldb::detail {

/// The number of coefficients along each axis. Cell i of an axis uses those from i to i + 3.
std::vector<std::size_t> spline_shape(const Lattice& lattice);

/// The coefficients are a stack of planes along the first axis that has more than one knot.
struct SplinePlanes {
    std::size_t axis = 0;
    std::size_t count = 1;
    std::size_t size = 1; ///< The coefficients in each.

    explicit SplinePlanes(const Lattice& lattice);
};

/// Fills `planes` with whole planes from `first` on, using all cores and little other memory. Each
/// call reads the whole channel.
void fit_spline_planes(const TableData& table, std::size_t column, std::size_t first,
                       std::span<double> planes);

std::vector<double> spline_coefficients(const TableData& table, std::size_t column);

/// Constant term first.
using Cubic = std::array<double, 4>;

/// The weights of a cell's four coefficients, as polynomials in the fraction of the cell.
std::array<Cubic, 4> spline_weights(const Knots& knots, bool log, std::size_t cell);

} // namespace texeldb::detail
