#include "table/index/key_index.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

namespace texeldb::detail {
namespace {

constexpr std::size_t keys_per_block = 1 << 17;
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
    parallel_blocks(keys[0].size(), keys_per_block, [&](std::size_t begin, std::size_t end) {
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

/// Which of a slot's rows it is depends on the order in which the cores arrive.
void note_some_row_of_each_slot(KeyIndex& index) {
    const std::vector<std::uint32_t>& slots = index.slot_of_row;
    parallel_blocks(slots.size(), keys_per_block, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
            fetch_soon(&index.first_row_of_slot[slots[std::min(row + rows_ahead, end - 1)]]);
            if (const std::atomic_ref noted(index.first_row_of_slot[slots[row]]);
                noted.load(std::memory_order_relaxed) == no_row) {
                noted.store(static_cast<std::uint32_t>(row), std::memory_order_relaxed);
            }
        }
    });
}

void note_first_row_of_each_slot(KeyIndex& index) {
    const std::vector<std::uint32_t>& slots = index.slot_of_row;
    parallel_blocks(slots.size(), keys_per_block, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
            lower_to(index.first_row_of_slot[slots[row]], static_cast<std::uint32_t>(row));
        }
    });
}

/// `find_slots(first, slots)` gives those of the rows from `first` on. Empty if two different keys
/// meet in a slot.
template <class FindSlots>
std::optional<KeyIndex> fill_slots(std::span<const ColumnView> keys, std::size_t slots,
                                   const FindSlots& find_slots) {
    KeyIndex index;
    index.slot_of_row = large_vector<std::uint32_t>(keys[0].size());
    parallel_blocks(keys[0].size(), keys_per_block, [&](std::size_t begin, std::size_t end) {
        find_slots(begin, std::span(index.slot_of_row).subspan(begin, end - begin));
    });
    index.first_row_of_slot = large_vector(slots, no_row);
    note_some_row_of_each_slot(index);
    const auto empty_slots =
        static_cast<std::size_t>(std::ranges::count(index.first_row_of_slot, no_row));
    index.has_empty_slots = empty_slots != 0;
    index.has_duplicates = slots - empty_slots < keys[0].size();
    if (index.has_duplicates) {
        note_first_row_of_each_slot(index);
    }
    return !index.has_duplicates || slots_hold_one_key(keys, index)
               ? std::optional(std::move(index))
               : std::nullopt;
}

/// A few hashes at a time, on the stack: a heap for each thread would add megabytes to an open.
void find_hashed_slots(std::span<const ColumnView> keys, const PerfectHash& hash, std::size_t first,
                       std::span<std::uint32_t> slots) {
    constexpr std::size_t step = 1024;
    std::array<std::uint64_t, step + rows_ahead> hashes{};
    for (std::size_t done = 0; done < slots.size(); done += step) {
        const std::size_t count = std::min(step, slots.size() - done);
        hash_rows(keys, hash.seed, first + done, std::span(hashes).first(count));
        for (std::size_t i = 0; i < count; ++i) {
            fetch_soon(&hash.pilots[hash.bucket_of(hashes[i + rows_ahead])]);
            slots[done + i] = hash.slot_of(hashes[i]);
        }
    }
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
            find_hashed_slots(keys, *hash, first, slots);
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
    if (index) {
        return group_by_slot(index->slot_of_row, index->slots());
    }
    Grouping all{large_vector<std::uint32_t>(rows), {0, static_cast<std::uint32_t>(rows)}};
    std::iota(all.rows.begin(), all.rows.end(), 0);
    return all;
}

} // namespace texeldb::detail
