#pragma once

#include "column/values.hpp"
#include "table/index/grouping.hpp"
#include "table/index/perfect_hash.hpp"

namespace texeldb::detail {

/// Numbers the distinct keys of a table with slots, a few of which stay empty.
struct KeyIndex {
    /// Absent where the keys are dense: then the slot is the key's distance from `dense_first`.
    std::optional<PerfectHash> hash;
    std::uint64_t dense_first = 0;
    bool has_duplicates = false;
    bool has_empty_slots = false;
    /// Dropped from a finished table, unless it is a family of curves or a key has a duplicate.
    std::vector<std::uint32_t> slot_of_row;
    std::vector<std::uint32_t> first_row_of_slot; ///< Or `no_row`.

    [[nodiscard]] std::size_t slots() const { return first_row_of_slot.size(); }
};

/// `keys` are columns of one length without nulls. `stored` is used if it proves to fit them.
KeyIndex index_keys(std::span<const ColumnView> keys, std::optional<PerfectHash> stored = {});

/// Without an index, all the rows are one group.
Grouping group_rows(const std::optional<KeyIndex>& index, std::size_t rows);

} // namespace texeldb::detail
