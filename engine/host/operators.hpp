#pragma once

#include "host/values.hpp"
#include "plan/operators.hpp"

namespace texeldb::detail {

/// Applies one of the usual operators to whole arrays, in a loop for their types. False if it has
/// no such loop, or if some row may fail; `Operation::apply` must then do the rows one by one.
bool apply_to_all(const Operation& operation, Arguments arguments, Room room,
                  std::vector<std::uint64_t>& scratch);

} // namespace texeldb::detail
