#pragma once

#include "layout/layout.hpp"

namespace texeldb::detail {

/// Adds the bins of a family of curves, and their hints.
SharedBins write_shared_bins(const TableData& family, TexelRow& row);

} // namespace texeldb::detail
