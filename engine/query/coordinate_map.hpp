#pragma once

#include "table/table_data.hpp"

namespace texeldb::detail {

/// Takes a caller's coordinates to an axis's own scale, origin and precision.
/// kernels/coordinate.cl does the same for statements.
class CoordinateMap {
public:
    CoordinateMap(const TableData& table, std::size_t axis)
        : axis_(table.definition.axes[axis]), made_(table.lattice.axes[axis]),
          knots_(table.knots(axis)), exact_nodes_(table.exact_nodes(axis)) {}

    [[nodiscard]] double operator()(const ColumnView& given, std::size_t i) const;

    /// Whether it takes whole periods off a coordinate before it rounds it.
    [[nodiscard]] bool wraps() const {
        return axis_.edge == Edge::wrap && !axis_.input && made_.runs.size() == 1;
    }
    /// Whether it keeps rounding from carrying a coordinate across a step.
    [[nodiscard]] bool minds_steps() const {
        return knots_.precision == Precision::f32 && !axis_.input && !made_.steps.empty();
    }

private:
    [[nodiscard]] double in_axis_units(const ColumnView& given, std::size_t i) const;
    [[nodiscard]] double snapped(double x) const;
    [[nodiscard]] float narrowed(double x) const;

    const Axis& axis_;
    const AxisKnots& made_;
    Knots knots_;
    std::span<const double> exact_nodes_;
};

} // namespace texeldb::detail
