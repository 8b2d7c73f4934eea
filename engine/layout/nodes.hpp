#pragma once

#include "layout/layout.hpp"

/// A grid's values as texels, which are made only when the row is read.
namespace texeldb::detail {

/// Adds the nodes, which take that many words in the order that `nodes` describes.
void write_nodes(const TableData& table, NodesLayout& nodes, std::size_t words, TexelRow& row);

/// Adds a spline's coefficients.
void write_coefficients(const TableData& table, NodesLayout& nodes, TexelRow& row);

/// Adds the coefficients of a grid that is blended by axes, in the order of its nodes.
void write_fitted_values(const TableData& table, NodesLayout& nodes, TexelRow& row);

} // namespace texeldb::detail
