#pragma once

#include "layout/texel_row.hpp"
#include "table/grid/lattice.hpp"
#include "table/index/sorted_keys.hpp"

namespace texeldb::detail {

/// Sorted keys in the row of texels.
struct KeyArray {
    std::uint32_t first_word = 0;
    std::uint32_t stride = 1; ///< In words. A curve's narrow keys may alternate with its values.
    bool wide = false;        ///< 64 bits each, not 32.
    std::uint64_t base = 0;   ///< Keys are stored as their distance from this.

    friend bool operator==(const KeyArray&, const KeyArray&) = default;
};

/// A tree in front of sorted keys that leads to within a few keys of any value. Each node cuts its
/// own keys' span into equal cells, as many as it has keys for, and a crowded cell gets a node of
/// its own; so skewed keys cost a level more, not a binary search. kernels/accessors/search.cl
/// walks it.
///
/// A cell's entry is a texel: the rank of its first key, then a byte for each of its first twelve
/// keys that says where in the cell it lies. Unless a value ties with one, those give its rank
/// without the keys: one request instead of two. A crowded cell's entry is its node, so each level
/// below costs one request more.
struct Guide {
    std::uint32_t roots_texel = 0;
    std::uint32_t entries_texel = 0;
    /// With one run of keys, the roots are equal cells too: few, to stay in the first-level cache.
    /// With several, each run has one root.
    std::uint64_t root_origin = 0;
    std::uint32_t root_shift = 0;
    std::uint32_t last_root = 0;

    friend bool operator==(const Guide&, const Guide&) = default;
};

/// Gives the word that is to follow a narrow key.
using WordBesideKey = std::function<std::uint32_t(std::size_t key)>;

/// Fills in `array.first_word` and `array.stride`. The words are made only when the texels are
/// read.
void write_keys(KeyArray& array, const SortedKeys& keys, TexelRow& row, WordBesideKey beside = {});

/// What a search goes on to read. If it reads the keys anyway, ties cost little, and fuller cells
/// leave more of the cache.
enum class Wanted : std::uint8_t { rank, rank_and_keys };

/// The keys never fall within a run.
Guide write_guide(const KeyArray& array, const SortedKeys& keys, std::span<const KnotRun> runs,
                  Wanted wanted, TexelRow& row);

} // namespace texeldb::detail
