#include "table/index/grouping.hpp"

#include "base/memory.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>
#include <utility>

namespace texeldb::detail {
namespace {

constexpr std::size_t block_rows = 1 << 16;
constexpr std::size_t rows_per_part = 1024;
constexpr std::size_t most_parts = 4096;

void sort_part(std::span<std::uint32_t> rows, const KeyOfRow& key_of) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed(rows.size());
    std::ranges::transform(rows, keyed.begin(),
                           [&](std::uint32_t row) { return std::pair(key_of(row), row); });
    std::ranges::sort(keyed);
    std::ranges::copy(keyed | std::views::values, rows.begin());
}

/// Cuts the keys into a power of two of parts of about one size, however skewed they are.
class Splitters {
public:
    Splitters(std::span<const std::uint32_t> rows, const KeyOfRow& key_of)
        : firsts_(std::min(std::bit_floor(rows.size() / rows_per_part), most_parts)) {
        const std::size_t step = rows.size() / firsts_.size();
        for (std::size_t part = 0; part < firsts_.size(); ++part) {
            firsts_[part] = key_of(rows[part * step]);
        }
        std::ranges::sort(firsts_);
    }

    [[nodiscard]] std::size_t parts() const { return firsts_.size(); }
    [[nodiscard]] std::uint32_t part_of(std::uint64_t key) const {
        std::size_t part = 0;
        for (std::size_t half = parts() / 2; half != 0; half /= 2) {
            part += firsts_[part + half] <= key ? half : 0;
        }
        return static_cast<std::uint32_t>(part);
    }

private:
    std::vector<std::uint64_t> firsts_;
};

/// Groups the places in `rows`, so that each group's keys are below the next one's.
Grouping split_by_key(std::span<const std::uint32_t> rows, const KeyOfRow& key_of) {
    const Splitters splitters(rows, key_of);
    std::vector<std::uint32_t> parts = large_vector<std::uint32_t>(rows.size());
    parallel_blocks(rows.size(), block_rows, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            parts[i] = splitters.part_of(key_of(rows[i]));
        }
    });
    return group_by_slot(parts, splitters.parts());
}

} // namespace

Grouping group_by_slot(std::span<const std::uint32_t> slot_of_row, std::size_t slots) {
    // Each block counts its own rows of every slot, so many slots allow few blocks.
    const std::size_t rows = slot_of_row.size();
    const std::size_t block = std::max(2 * block_rows, 8 * slots);
    std::vector<std::uint32_t> places((rows / block + 1) * slots);
    const auto places_of = [&](std::size_t first_row) {
        return std::span(places).subspan(first_row / block * slots, slots);
    };
    parallel_blocks(rows, block, [&](std::size_t first, std::size_t last) {
        for_each_run(
            slot_of_row, first, last,
            [counts = places_of(first)](std::uint32_t slot, std::uint32_t begin,
                                        std::uint32_t end) { counts[slot] += end - begin; });
    });

    Grouping groups{large_vector<std::uint32_t>(rows), std::vector<std::uint32_t>(slots + 1)};
    std::uint32_t placed = 0;
    for (std::size_t slot = 0; slot < slots; ++slot) {
        for (std::size_t at = slot; at < places.size(); at += slots) {
            placed += std::exchange(places[at], placed);
        }
        groups.begins[slot + 1] = placed;
    }

    parallel_blocks(rows, block, [&](std::size_t first, std::size_t last) {
        for_each_run(slot_of_row, first, last,
                     [&, next = places_of(first)](std::uint32_t slot, std::uint32_t begin,
                                                  std::uint32_t end) {
                         std::iota(&groups.rows[next[slot]],
                                   &groups.rows[next[slot]] + (end - begin), begin);
                         next[slot] += end - begin;
                     });
    });
    return groups;
}

void sort_rows(std::span<std::uint32_t> rows, const KeyOfRow& key_of) {
    if (rows.size() <= block_rows) {
        sort_part(rows, key_of);
        return;
    }
    Grouping parts = split_by_key(rows, key_of);
    parallel_blocks(parts.slots(), 32, [&](std::size_t begin, std::size_t end) {
        for (std::size_t slot = begin; slot < end; ++slot) {
            const std::span part = parts.of_slot(slot);
            std::ranges::transform(part, part.begin(), [&](std::uint32_t i) { return rows[i]; });
            sort_part(part, key_of);
        }
    });
    std::ranges::copy(parts.rows, rows.begin());
}

} // namespace texeldb::detail
