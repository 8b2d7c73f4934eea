#pragma once

#include "text/dialect.hpp"

namespace texeldb::datasets {

/// The names that the comments `above` a table with no header give its columns; empty if none do.
/// A comment that lists all the `parameters` counts wherever it stands, and otherwise only the
/// last.
Names commented_names(std::span<const SampleRow> above, std::size_t width, const Names& parameters);

} // namespace texeldb::datasets
