#pragma once

#include "table/lattice.hpp"

/// The host's way to place a coordinate on an axis.
namespace texeldb::detail {

struct HostSpan {
    bool inside = false;
    std::size_t low = 0; ///< The knots at the ends of the cell.
    std::size_t high = 0;
    double t = 0;     ///< The fraction of the way from `low` to `high`.
    double width = 0; ///< Of the cell, in the logarithm on a log axis.
    double rate = 0;  ///< How fast `t` changes with the coordinate.
    bool nearer_high = false;
};

/// `x` is already less the origin and rounded to the precision.
HostSpan locate_on_axis(const Axis& axis, const Knots& knots, const KnotRun& run, double x);

/// The span at fraction `t` of the cell that starts at knot `low`.
HostSpan span_at(const Axis& axis, const Knots& knots, const KnotRun& run, std::size_t low,
                 double t);

/// `x` moved by whole periods to `first` or just above, each step rounded to the precision.
double wrapped(double x, double first, double period, Precision precision);

} // namespace texeldb::detail
