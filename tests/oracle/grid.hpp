#pragma once

#include "base/limits.hpp"
#include "oracle/axis.hpp"
#include "table/table_data.hpp"

#include <array>

namespace texeldb::detail::oracle {

using PerAxis = std::array<double, limits::axes>;

/// A channel at one point. NaN stands for null.
struct PlainSample {
    double value = 0;
    PerAxis gradient{};
};

/// The oracle's interpolation: a weighted sum of nodes in float64, whatever the table's precision.
class PlainGrid {
public:
    struct Cell {
        std::array<PlainSpan, limits::axes> spans{};
        KnotRun curve{}; ///< Of the first axis.
    };

    explicit PlainGrid(const TableData& table);

    /// `row` is any row of the curve in a family, and otherwise ignored.
    [[nodiscard]] Cell locate(std::size_t row, const PerAxis& coordinates,
                              std::span<const CoordinateForm> forms) const;
    [[nodiscard]] bool is_inside(const Cell& cell) const;
    [[nodiscard]] PlainSample sample(const Cell& cell, std::size_t column) const;
    /// The coordinate on `axis` at which `column` has that value, or NaN.
    [[nodiscard]] double invert(Cell cell, std::size_t axis, std::size_t column,
                                double value) const;

private:
    class Sum;

    [[nodiscard]] double node(const Cell& cell, std::size_t column, unsigned high_axes) const;
    [[nodiscard]] PlainSample linear(const Cell& cell, std::size_t column) const;
    [[nodiscard]] PlainSample tetrahedral(const Cell& cell, std::size_t column) const;
    [[nodiscard]] PlainSample hermite(const Cell& cell, std::size_t column) const;
    [[nodiscard]] PlainSample spline(const Cell& cell, std::size_t column) const;
    [[nodiscard]] bool extrapolates(const Cell& cell) const;

    const TableData& table_;
    std::size_t axes_;
    std::vector<bool> is_log_;
    /// For each column, a curve's slopes or a grid's spline coefficients.
    std::vector<std::vector<double>> smooth_;
    std::vector<std::size_t> spline_shape_;
};

} // namespace texeldb::detail::oracle
