#pragma once

#include <texeldb/table.hpp>

namespace texeldb::cli {

/// `count` rows of a column without nulls, the i-th being its row `source(i)`.
Column gather(const Column& column, std::size_t count,
              const std::function<std::size_t(std::size_t)>& source);
/// A grid keeps NaN for a missing value; this has a null there. Other columns are unchanged.
Column with_missing_as_null(const Table& table, const Column& column);
/// As dates or timestamps where packing those makes this very axis, and otherwise as numbers
/// of the precision that it was given in.
Column nodes_of(const Axis& axis);

} // namespace texeldb::cli
