#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

/// Putting rows in order, on all cores if there are many.
namespace texeldb::detail {

/// The rows, those of one slot together and in input order.
struct Grouping {
    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> begins; ///< For each slot, and one more.

    [[nodiscard]] std::span<std::uint32_t> of_slot(std::size_t slot) {
        return std::span(rows).subspan(begins[slot], begins[slot + 1] - begins[slot]);
    }
    [[nodiscard]] std::size_t slots() const { return begins.size() - 1; }
};

/// Calls `action(slot, begin, end)` for each run of rows in one slot, as a series usually is.
template <class Action>
void for_each_run(std::span<const std::uint32_t> slots, std::size_t first, std::size_t last,
                  const Action& action) {
    for (auto begin = static_cast<std::uint32_t>(first), end = begin; begin < last; begin = end) {
        while (end < last && slots[end] == slots[begin]) {
            ++end;
        }
        action(slots[begin], begin, end);
    }
}

Grouping group_by_slot(std::span<const std::uint32_t> slot_of_row, std::size_t slots);

using KeyOfRow = std::function<std::uint64_t(std::uint32_t row)>;

/// By key, and then by row number.
void sort_rows(std::span<std::uint32_t> rows, const KeyOfRow& key_of);

} // namespace texeldb::detail
