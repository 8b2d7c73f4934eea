#pragma once

#include "arrays/catalogue.hpp"

/// MATLAB's files of version 7.3, which are HDF5 with each array's dimensions reversed.
namespace texeldb::datasets::matlab {

/// Where MATLAB keeps the contents of cells and objects.
bool is_internal(std::string_view path);

/// Makes a dataset that has a `MATLAB_class` the array that MATLAB would load, except that a row
/// or a column is 1-D, and each row of characters is a string.
void interpret(Variable& variable);

/// What stands for a group that holds the parts of one value, such as a sparse matrix.
/// Nothing for a struct, whose fields are arrays like any others.
std::optional<Variable> as_one_value(const std::string& group, const Attributes& attributes);

} // namespace texeldb::datasets::matlab
