#pragma once

#include "table/index/place_rows.hpp"
#include "table/index/sorted_keys.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace texeldb::detail {

struct TableData;

/// The index of a range or as-of table: stretches of `ordered` values that don't overlap, each
/// answered by one row. A value's segment is the last of its key's that starts at or before it.
struct Segments {
    /// Who answers the gap just above a segment's last value.
    enum Tail : std::uint8_t { nobody, this_segment, next_segment };

    struct End {
        std::uint64_t last = 0;
        Tail tail = nobody;
    };

    std::vector<std::uint32_t> begins{}; ///< For each slot of the key index, and one more.
    PlaceRows rows{0};
    /// False where every segment runs up to the next: as-of without a tolerance.
    bool have_ends = false;
    /// False where each segment has the bounds of its row, as it does unless ranges overlap.
    bool are_cut = false;
    /// All the rows by slot, beginning and number, for a pack to keep. Empty if those of each key
    /// came in order.
    PlaceRows order{0};
};

/// Where each segment starts and ends. The table must outlast these.
SortedKeys first_values(const TableData& table);
BatchReader<Segments::End> segment_ends(const TableData& table);

/// An as-of table's tolerance, as a count of steps or as the bits of its column's float type.
std::uint64_t tolerance_bits(const TableData& table);

/// Refuses bounds that are reversed or NaN, and overlaps and duplicates that no rule settles.
Segments make_segments(const TableData& table,
                       const std::function<std::string(std::size_t row)>& name_row,
                       const PlaceRows& stored_order);

} // namespace texeldb::detail
