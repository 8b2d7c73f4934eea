#include "table/key_index.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace texeldb::detail {
namespace {

constexpr std::size_t block_rows = 1 << 17;
/// How early a read that will miss the caches is started.
constexpr std::size_t rows_ahead = 32;

/// The hashes of the rows from `first` on.
void hash_rows(std::span<const ColumnView> keys, std::uint64_t seed, std::size_t first,
               std::span<std::uint64_t> hashes) {
    std::ranges::fill(hashes, seed);
    for (const ColumnView& key : keys) {
        visit_storage(key.type().element, [&]<class T>(T) {
            for (std::size_t i = 0; i < hashes.size(); ++i) {
                hashes[i] = PerfectHash::mix(hashes[i], ordered(load<T>(key.data(), first + i)));
            }
        });
    }
}

bool slots_hold_one_key(std::span<const ColumnView> keys, const KeyIndex& index) {
    std::atomic<bool> holds = true;
    parallel_blocks(keys[0].size(), block_rows, [&](std::size_t begin, std::size_t end) {
        for (const ColumnView& key : keys) {
            for (std::size_t row = begin; row < end; ++row) {
                if (ordered_at(key, row) !=
                    ordered_at(key, index.first_row_of_slot[index.slot_of_row[row]])) {
                    holds = false;
                }
            }
        }
    });
    return holds;
}

/// `find_slots(first, slots)` gives those of the rows from `first` on. Empty if two different keys
/// meet in a slot.
template <class FindSlots>
std::optional<KeyIndex> fill_slots(std::span<const ColumnView> keys, std::size_t slots,
                                   const FindSlots& find_slots) {
    KeyIndex index;
    index.slot_of_row = large_vector<std::uint32_t>(keys[0].size());
    parallel_blocks(keys[0].size(), block_rows, [&](std::size_t begin, std::size_t end) {
        find_slots(begin, std::span(index.slot_of_row).subspan(begin, end - begin));
    });
    index.first_row_of_slot = large_vector(slots, no_row);
    for (std::size_t row = keys[0].size(); row-- > 0;) {
        fetch_soon(&index.first_row_of_slot[index.slot_of_row[row - std::min(row, rows_ahead)]]);
        index.first_row_of_slot[index.slot_of_row[row]] = static_cast<std::uint32_t>(row);
    }
    const auto empty_slots =
        static_cast<std::size_t>(std::ranges::count(index.first_row_of_slot, no_row));
    index.has_duplicates = slots - empty_slots < keys[0].size();
    return !index.has_duplicates || slots_hold_one_key(keys, index)
               ? std::optional(std::move(index))
               : std::nullopt;
}

std::optional<KeyIndex> index_by_hash(std::span<const ColumnView> keys,
                                      std::optional<PerfectHash> hash) {
    const std::size_t most_slots = 2 * keys[0].size() + 1024;
    if (!hash || hash->slots == 0 || hash->slots > most_slots || hash->pilots.empty() ||
        hash->pilots.size() > most_slots) {
        return std::nullopt;
    }
    auto index =
        fill_slots(keys, hash->slots, [&](std::size_t first, std::span<std::uint32_t> slots) {
            std::vector<std::uint64_t> hashes(slots.size() + rows_ahead);
            hash_rows(keys, hash->seed, first, std::span(hashes).first(slots.size()));
            for (std::size_t i = 0; i < slots.size(); ++i) {
                fetch_soon(&hash->pilots[hash->bucket_of(hashes[i + rows_ahead])]);
                slots[i] = hash->slot_of(hashes[i]);
            }
        });
    if (index) {
        index->hash = std::move(hash);
    }
    return index;
}

std::optional<KeyIndex> index_if_dense(std::span<const ColumnView> keys) {
    if (keys.size() > 1) {
        return std::nullopt;
    }
    const std::size_t rows = keys[0].size();
    std::uint64_t least = rows == 0 ? 0 : ordered_at(keys[0], 0);
    std::uint64_t greatest = least;
    for (std::size_t row = 0; row < rows; ++row) {
        const std::uint64_t key = ordered_at(keys[0], row);
        least = std::min(least, key);
        greatest = std::max(greatest, key);
        // Empty slots cost cache, so few are worth the fetch that they save.
        if (greatest - least > rows + rows / 4 + 64) {
            return std::nullopt;
        }
    }
    auto index = fill_slots(
        keys, greatest - least + 1, [&](std::size_t first, std::span<std::uint32_t> slots) {
            for (std::size_t i = 0; i < slots.size(); ++i) {
                slots[i] = static_cast<std::uint32_t>(ordered_at(keys[0], first + i) - least);
            }
        });
    index->dense_first = least;
    return index;
}

} // namespace

KeyIndex index_keys(std::span<const ColumnView> keys, std::optional<PerfectHash> stored) {
    std::optional<KeyIndex> index = index_by_hash(keys, std::move(stored));
    if (!index) {
        index = index_if_dense(keys);
    }
    constexpr std::uint64_t most_attempts = 64;
    for (std::uint64_t attempt = 1; !index && attempt <= most_attempts; ++attempt) {
        const std::uint64_t seed = PerfectHash::mix(0, attempt);
        std::vector<std::uint64_t> hashes = large_vector<std::uint64_t>(keys[0].size());
        hash_rows(keys, seed, 0, hashes);
        index = index_by_hash(keys, find_pilots(std::move(hashes), seed));
    }
    if (!index) {
        fail(ErrorKind::data, "no perfect hash fits these keys after {} seeds", most_attempts);
    }
    return std::move(*index);
}

Grouping group_rows(const std::optional<KeyIndex>& index, std::size_t rows) {
    Grouping groups{std::vector<std::uint32_t>(rows), {0, static_cast<std::uint32_t>(rows)}};
    if (!index) {
        std::iota(groups.rows.begin(), groups.rows.end(), 0);
        return groups;
    }
    groups.begins.assign(index->slots() + 1, 0);
    for (const std::uint32_t slot : index->slot_of_row) {
        ++groups.begins[slot];
    }
    std::partial_sum(groups.begins.begin(), groups.begins.end(), groups.begins.begin());
    for (std::size_t row = rows; row-- > 0;) {
        groups.rows[--groups.begins[index->slot_of_row[row]]] = static_cast<std::uint32_t>(row);
    }
    return groups;
}

} // namespace texeldb::detail
