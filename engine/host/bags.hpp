#pragma once

#include "host/block.hpp"
#include "plan/batch.hpp"

namespace texeldb::detail {

/// Reduces the bags of a chunk, whose ids are the block's rows, into the batch's outputs.
void reduce_bags(const Plan& plan, const Block& block, const Batch& batch, Chunk chunk);

} // namespace texeldb::detail
