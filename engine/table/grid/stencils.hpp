#pragma once

#include "table/grid/smooth.hpp"

#include <array>

/// What `Blending::by_axes` needs of each axis. kernels/accessors/method_by_axes.cl reads it.
namespace texeldb::detail {

/// What a point in one cell of an axis draws on.
struct CellStencil {
    /// The knots, whose values or coefficients they are. A method that takes fewer than six has the
    /// last places. `no_row` is one beyond an end.
    std::array<std::uint32_t, 6> taps{no_row, no_row, no_row, no_row, no_row, no_row};
    /// On the scale where the cell runs from 0 to 1: for a local cubic, the knots from four before
    /// the cell's first on; otherwise as many knots of the B-spline.
    std::array<double, 10> places{-4, -3, -2, -1, 0, 1, 2, 3, 4, 5};
};

/// For each knot of an axis, that of the cell which starts there.
std::vector<CellStencil> stencils_of(const TableData& grid, std::size_t axis);

/// A channel, on its scale, with B-spline coefficients in the place of its values along each fitted
/// axis. There is one for each knot, the last axis varying fastest.
std::vector<double> fitted_values(const TableData& grid, std::size_t column);

} // namespace texeldb::detail
