#pragma once

#include "oracle/grid.hpp"

namespace texeldb::detail::oracle {

/// Interpolates whole lines, one axis after another, as a user of SciPy would. It knows nothing of
/// stencils or B-splines, and takes its gradients from differences.
PlainSample sample_by_axes(const TableData& grid, const PlainGrid::Cell& cell, std::size_t column);

} // namespace texeldb::detail::oracle
