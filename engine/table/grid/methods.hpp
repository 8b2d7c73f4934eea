#pragma once

#include <texeldb/table.hpp>

/// How the methods of a grid's axes combine.
namespace texeldb::detail {

/// As `texeldb_onto_node` takes it.
constexpr int way_onto_node(Method method) {
    return method == Method::previous ? -1 : method == Method::next ? 1 : 0;
}

/// These draw on every node of a line, so they are fitted ahead.
constexpr bool is_fitted(Method method) {
    return method == Method::cubic || method == Method::quintic;
}

/// These are cubics whose slopes follow from a few neighbours, though not linearly.
constexpr bool is_local_cubic(Method method) {
    return method == Method::pchip || method == Method::akima || method == Method::makima;
}

/// The nodes, or coefficients, that a point takes along one axis.
constexpr std::uint32_t taps_of(Method method) {
    if (takes_one_node(method)) {
        return 1;
    }
    if (method == Method::linear || method == Method::tetrahedral) {
        return 2;
    }
    return method == Method::cubic || method == Method::pchip ? 4 : 6;
}

/// What blends a grid's nodes: kernels/accessors/method_WORD.cl. The last serves any methods at
/// all, and the others are quicker ways for some.
enum class Blending : std::uint8_t {
    nearest, ///< Every axis takes one node.
    linear,  ///< The others are linear.
    tetrahedral,
    hermite, ///< A curve of cubics, which keeps its slopes.
    spline,  ///< Cubic along several axes.
    by_axes,
};

std::string to_string(Blending blending);
Blending blending_of(const TableDefinition& grid);

/// Whether it reads only the corners of a cell.
constexpr bool reads_corners(Blending blending) { return blending <= Blending::tetrahedral; }
inline bool is_spline(const TableDefinition& grid) { return blending_of(grid) == Blending::spline; }
/// Whether every axis is linear.
bool is_multilinear(const TableDefinition& grid);
/// Whether a point moves onto a node of that axis before it is blended.
bool moves_onto_nodes(const TableDefinition& grid, std::size_t axis);
/// Whether the grid's values are linear within a cell along that axis, wherever on the others.
bool is_linear_along(const TableDefinition& grid, std::size_t axis);
/// Whether it keeps coefficients, each of which depends on whole lines of nodes.
bool has_coefficients(const TableDefinition& grid);
/// Whether it is smooth along some of several axes.
inline bool allows_no_step(const TableDefinition& grid) {
    return grid.axes.size() > 1 && !reads_corners(blending_of(grid));
}
std::size_t nodes_per_point(const TableDefinition& grid);

/// The order in which `Blending::by_axes` folds the axes: the fitted ones, which must come before
/// any that is not linear, and then the rest from last to first.
std::vector<std::size_t> folding_order(const TableDefinition& grid);

} // namespace texeldb::detail
