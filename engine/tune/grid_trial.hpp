#pragma once

#include "layout/layout.hpp"
#include "tune/storage_choice.hpp"

/// Work-items that fetch a grid's corners together pass them through local memory. On some cards
/// that shares a path with buffers but not with images, which random fetches alone do not show.
/// So where such a grid is most of a large pack, its own lookups choose the storage.
namespace texeldb::detail {

/// The number of that table, if there is one.
std::optional<std::size_t> grid_to_try(const std::vector<TableLayout>& layouts);

/// Times the table's lookups under the two storages that `choice` lists first, as a rule `buffer`
/// and `image-buffer`, and swaps them if the second is clearly faster. The rates are kept.
void try_grid(const Device& device, const TexelRow& row, const std::vector<TableLayout>& layouts,
              std::size_t table, double fetches_per_launch, StorageChoice& choice);

} // namespace texeldb::detail
