#pragma once

#include "pack/pack_data.hpp"

#include <functional>

namespace texeldb::detail {

/// Gives the array at a path, and refuses one that is absent or of another type.
using ArraySource = std::function<SharedBytes(const std::string& path, ColumnType type)>;

/// The tables that a pack's arrays describe. It trusts nothing in them.
PackData read_contents(const ArraySource& source);

} // namespace texeldb::detail
