#pragma once

#include "chart/figure.hpp"
#include "chart/plot.hpp"

namespace texeldb::chart {

/// The coordinates that mark an axis out for a query, which meets the input curve first.
const std::vector<double>& breakpoints_of(const Axis& axis);

/// The part of a grid that a picture shows.
struct Slice {
    Slice(const Table& grid, const PlotOptions& options);

    /// Whether the table has a curve for each key.
    [[nodiscard]] bool is_family() const { return !table.definition().key.empty(); }
    [[nodiscard]] Scale axis_scale(std::size_t axis) const;
    /// Not yet fitted to any values.
    [[nodiscard]] Scale value_scale() const;
    [[nodiscard]] Caption caption() const;

    Table table;
    std::vector<std::size_t> drawn; ///< The axis across and, for a heat map, the axis up.
    std::vector<double> fixed;      ///< A coordinate on every axis; the drawn ones ignore theirs.
    std::vector<std::string> channels;
    std::vector<std::string> logs;    ///< Names whose scale was asked to be logarithmic,
    std::vector<std::string> linears; ///< or linear.
    std::vector<std::string> notes;   ///< Which channels were left out unasked.
};

} // namespace texeldb::chart
