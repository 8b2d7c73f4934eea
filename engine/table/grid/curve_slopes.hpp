#pragma once

#include "table/grid/smooth.hpp"

/// A smooth curve's slope at each of its knots. Steps and missing values split it into separate
/// splines.
namespace texeldb::detail {

using SlopeSink = std::function<void(std::size_t first_knot, std::span<const double> slopes)>;

/// Hands over those from `begin` to `end`, a few thousand at a time.
void make_curve_slopes(const TableData& table, std::size_t column, std::size_t begin,
                       std::size_t end, const SlopeSink& sink);

std::vector<double> curve_slopes(const TableData& table, std::size_t column);

} // namespace texeldb::detail
