#pragma once

#include "host/simd/grid_loops.hpp"
#include "host/texels.hpp"
#include "table/grid/coordinates.hpp"

namespace texeldb::detail {

/// One axis of a grid that is stored in `Real`.
template <class Real>
class HostAxis {
public:
    using Lines = dialect::Lines<Real>;
    using Line = typename Lines::Line;
    using Span = typename Lines::Span;

    HostAxis(const HostTexels& texels, std::size_t axis);

    [[nodiscard]] const Line& line() const { return line_; }
    /// In a family, the curve in that slot of the key index.
    [[nodiscard]] Line curve(std::uint32_t slot) const;
    /// `main` is `line()`, or a curve.
    [[nodiscard]] Span locate(const Line& main, double x, CoordinateForm form) const;

    /// Whether `place` can take such coordinates: there is no step, wrapping, logarithm or
    /// snapping.
    [[nodiscard]] bool is_plain(CoordinateForm form) const;
    /// For up to a tile of coordinates, and in vector instructions: the knot at which each one's
    /// cell starts, and its fraction, which is NaN off the axis.
    void place(const VectorLoops& loops, const ColumnView& coordinates, Tile<NodeIndex<Real>>& lows,
               Tile<Real>& fractions) const;

private:
    template <class Coordinate>
    void find_far_cells(std::size_t count, AxisTile<Coordinate>& tile) const;
    template <class Coordinate>
    void place_as(const GridLoops<Coordinate>& loops, const PlainAxis<Coordinate>& plain,
                  const ColumnView& coordinates, Tile<NodeIndex<Real>>& lows,
                  Tile<Real>& fractions) const;

    const HostTexels& texels_;
    const TableData& table_;
    std::size_t number_;
    const AxisLayout& layout_;
    Line line_{};
    std::optional<Line> input_;
    dialect::texeldb_fine_nodes fine_{};

    bool is_plain_ = false;
    std::vector<Real> knots_; ///< Unless the axis is long and uneven.
    PlainAxis<Real> for_knots_{};
    PlainAxis<double> for_float64_{};
};

} // namespace texeldb::detail
