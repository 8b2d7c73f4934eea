#pragma once

#include <cstddef>
#include <functional>

namespace texeldb::detail {

/// Runs `work`, which may not throw, on this thread, and on up to that many helpers that are ready
/// before it returns here.
///
/// Starting a thread can take longer than its share of a batch, so the process keeps its helpers
/// from one call to the next. One that has been idle for a moment ends.
void share_with_helpers(std::size_t helpers, const std::function<void()>& work);

} // namespace texeldb::detail
