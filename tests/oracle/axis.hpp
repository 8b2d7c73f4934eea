#pragma once

#include "table/grid/coordinates.hpp"

/// The oracle's way to place a coordinate on an axis.
namespace texeldb::detail::oracle {

struct PlainSpan {
    bool inside = false;
    std::size_t low = 0; ///< The knots at the ends of the cell.
    std::size_t high = 0;
    double t = 0;     ///< The fraction of the way from `low` to `high`.
    double width = 0; ///< Of the cell, in the logarithm on a log axis.
    double rate = 0;  ///< How fast `t` changes with the coordinate.
    bool nearer_high = false;
    bool is_before = false; ///< The first knot.
    bool is_after = false;  ///< The last.
};

PlainSpan locate_on_axis(const TableData& grid, std::size_t axis, const KnotRun& run, double x,
                         CoordinateForm form);

/// The span at fraction `t` of the cell that starts at knot `low`.
PlainSpan span_at(const Axis& axis, const Knots& knots, const KnotRun& run, std::size_t low,
                  double t);

} // namespace texeldb::detail::oracle
