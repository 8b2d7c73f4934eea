#pragma once

#include "arrays/catalogue.hpp"

/// Spiner's .sp5 files. They are HDF5, in which a table is a *box*: a group that holds an array
/// `data`, and under `grids` the nodes of each dimension that is interpolated.
namespace texeldb::datasets::spiner {

/// Every group of a file, by its path with a slash after it. The root is "".
using Groups = std::map<std::string, Attributes>;

/// Replaces the parts of each box by one array with the box's path, and arrays of its nodes.
/// Boxes in one group share the nodes that they have in common, so they can be channels of a table.
void interpret(std::vector<Variable>& variables, const Groups& groups);

} // namespace texeldb::datasets::spiner
