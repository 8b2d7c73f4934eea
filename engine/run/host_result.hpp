#pragma once

#include "plan/plan.hpp"
#include "run/arrays.hpp"

/// Results in host memory. Their arrays are those that `Plan::row_bytes` lists.
namespace texeldb::detail {

Result result_of(const Plan& plan, std::span<const SharedBytes> arrays,
                 const std::shared_ptr<const Dictionary>& dictionary);

/// Where in the caller's memory each array goes, or null if it has no place there. Refuses memory
/// that does not suit the result, or that is also one of the arrays that are `read`.
std::vector<std::byte*> places_in(const ResultView& result, const Plan& plan, std::size_t rows,
                                  std::span<const Array> read);
/// Once those are written, fills the masks of columns that share one or have none.
void fill_other_masks(const ResultView& result, const Plan& plan, std::size_t rows,
                      std::span<std::byte* const> places);

} // namespace texeldb::detail
