#pragma once

#include "plan/batch.hpp"

namespace texeldb::detail::oracle {

/// Reduces the bags of a chunk into the batch's outputs.
/// `values` holds each plan node's values for the ids of those bags.
void reduce_bags(const Plan& plan, std::span<const ColumnView> values, const Batch& batch,
                 Chunk chunk);

} // namespace texeldb::detail::oracle
