#pragma once

#include "table/table_data.hpp"

/// How a caller's numbers and times become coordinates on a grid's axis.
namespace texeldb::detail {

/// The form in which a coordinate meets its axis. It finds its cell and its fraction at the
/// precision that it came in, whatever the type of the grid's values.
enum class CoordinateForm : std::uint8_t {
    /// Like the knots: in the grid's own type, less the axis's origin. Users' kernels give this.
    knot,
    float64,
    /// A float64 that was a float32. It stands for the node that rounds to it, if there is one.
    widened_float32,
};

/// Whether a coordinate that rounds to the same float32 as a node is first moved onto that node.
/// One that is compared with float32 knots needs no moving.
bool snaps_to_nodes(const TableData& grid, std::size_t axis, CoordinateForm form);

/// A number as it is, or a time in the axis's own units. kernels/batch/coordinate.cl does the same.
double coordinate_on(const Axis& axis, const ColumnView& given, std::size_t row);

/// As `axis_from`, with a node for each row, which errors name in this way.
Axis axis_from_rows(const Column& nodes, const RowNamer& name_row);

} // namespace texeldb::detail
