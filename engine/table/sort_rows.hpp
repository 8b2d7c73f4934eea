#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace texeldb::detail {

using KeyOfRow = std::function<std::uint64_t(std::uint32_t row)>;

/// Sorts by key and then by row number. Many rows are sorted on all cores, in six more bytes each.
void sort_rows(std::span<std::uint32_t> rows, const KeyOfRow& key_of);

} // namespace texeldb::detail
