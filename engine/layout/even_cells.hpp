#pragma once

#include "table/grid/lattice.hpp"
#include "table/index/sorted_keys.hpp"

namespace texeldb::detail {

/// Sorted keys that lie on an even grid and fill most of it, as daily or hourly series do. With a
/// record for every cell, which repeats the one before across a gap, no search is needed.
struct EvenCells {
    std::uint64_t step = 1;
    std::vector<KnotRun> runs{};          ///< Of cells, for each run of keys.
    std::vector<std::uint64_t> origins{}; ///< Each run's first key.

    [[nodiscard]] std::size_t size() const { return runs.empty() ? 0 : runs.back().end; }
    /// For each cell, the last key at or before it.
    [[nodiscard]] std::vector<std::uint32_t> key_numbers(const SortedKeys& keys,
                                                         std::span<const KnotRun> key_runs) const;
};

/// Empty unless there are only a few cells for each key. The runs follow one another.
std::optional<EvenCells> even_cells(const SortedKeys& keys, std::span<const KnotRun> runs);

} // namespace texeldb::detail
