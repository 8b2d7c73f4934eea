#include "layout/search.hpp"

#include "base/parallel.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace texeldb::detail {
namespace {

constexpr std::size_t most_roots = 1024;
constexpr std::size_t keys_per_root = 256;
constexpr std::size_t most_cells = std::size_t{1} << 26;
constexpr std::size_t crowded = 16;
constexpr std::size_t keys_per_block = std::size_t{1} << 18;
constexpr std::uint32_t child_flag = 0x80000000;

/// One texel.
struct Node {
    std::uint64_t origin = 0;
    std::uint32_t first_entry = 0;
    std::uint32_t last_cell_and_shift = 0;
};

/// A cell that gets a node of its own, and where its entry is.
struct Crowd {
    std::size_t word = 0;
    KnotRun run;
};

/// Cells of a power-of-two width that cover a run of keys.
struct Cells {
    std::uint64_t origin = 0;
    std::uint32_t shift = 0;
    std::uint32_t last = 0;

    Cells(std::span<const std::uint64_t> keys, std::size_t most) {
        if (keys.empty() || most < 2) {
            return;
        }
        origin = keys.front();
        while ((keys.back() - origin) >> shift >= most) {
            ++shift;
        }
        last = static_cast<std::uint32_t>((keys.back() - origin) >> shift);
    }

    [[nodiscard]] std::uint64_t of(std::uint64_t key) const {
        return std::min<std::uint64_t>((key - origin) >> shift, last);
    }

    /// Where in its cell one of the keys lies, in 256ths.
    [[nodiscard]] std::uint8_t mark_of(std::uint64_t key) const {
        const std::uint64_t within = (key - origin) & ((std::uint64_t{1} << shift) - 1);
        return static_cast<std::uint8_t>(within >> (std::max(shift, 8U) - 8));
    }
};

class GuideBuilder {
public:
    GuideBuilder(std::span<const std::uint64_t> keys, std::uint64_t base, std::size_t keys_per_cell)
        : keys_(keys), base_(base), keys_per_cell_(keys_per_cell) {}

    Guide write(std::span<const KnotRun> runs, TexelRow& row) && {
        Guide guide;
        std::vector<KnotRun> roots(runs.begin(), runs.end());
        if (runs.size() == 1) {
            const Cells cells(keys_of(runs[0]), std::min(most_roots, keys_.size() / keys_per_root));
            roots.clear();
            split(runs[0], cells, [&](std::uint32_t, KnotRun part) { roots.push_back(part); });
            guide = {.root_origin = origin_of(cells),
                     .root_shift = cells.shift,
                     .last_root = cells.last};
        }
        entries_.reserve((keys_.size() / keys_per_cell_ + 2 * roots.size()) * texel_words);
        for (std::vector<KnotRun> level = std::move(roots); !level.empty();) {
            level = add_level(level);
        }
        guide.nodes_texel = row.add_copy(nodes_) / texel_words;
        guide.entries_texel = row.add_copy(entries_) / texel_words;
        return guide;
    }

private:
    [[nodiscard]] std::span<const std::uint64_t> keys_of(KnotRun run) const {
        return keys_.subspan(run.begin, run.end - run.begin);
    }
    [[nodiscard]] std::uint64_t origin_of(const Cells& cells) const {
        return std::max(cells.origin, base_) - base_;
    }

    template <class Action>
    void split(KnotRun run, const Cells& cells, const Action& action) const {
        KnotRun part{run.begin, run.begin};
        for (std::uint32_t cell = 0; cell <= cells.last; ++cell) {
            part.begin = part.end;
            while (part.end < run.end && cells.of(keys_[part.end]) == cell) {
                ++part.end;
            }
            action(cell, part);
        }
    }

    void mark_keys(std::size_t word, const Cells& cells, KnotRun part) {
        std::array<std::uint8_t, 12> marks{};
        marks.fill(255);
        std::ranges::transform(keys_of(part) | std::views::take(marks.size()), marks.begin(),
                               [&](std::uint64_t key) { return cells.mark_of(key); });
        std::memcpy(&entries_[word], marks.data(), marks.size());
    }

    [[nodiscard]] Cells cells_for(KnotRun run) const {
        return {keys_of(run), std::clamp<std::size_t>(run.size() / keys_per_cell_, 2, most_cells)};
    }

    /// Writes a node's entries, but for those of the crowded cells, which it gives.
    std::vector<Crowd> fill(const Node& node, KnotRun run) {
        const Cells cells = cells_for(run);
        std::vector<Crowd> crowds;
        split(run, cells, [&](std::uint32_t cell, KnotRun part) {
            const std::size_t word = (node.first_entry + cell) * texel_words;
            entries_[word] = part.begin;
            if (part.size() > crowded) {
                crowds.push_back({word, part});
            } else {
                mark_keys(word + 1, cells, part);
            }
        });
        return crowds;
    }

    /// Adds a node for each run, on all cores, and gives the runs of the next level's nodes.
    std::vector<KnotRun> add_level(std::span<const KnotRun> runs) {
        const std::size_t first = nodes_.size();
        std::size_t entries = entries_.size() / texel_words;
        std::size_t keys = 1;
        for (const KnotRun& run : runs) {
            const Cells cells = cells_for(run);
            nodes_.push_back({origin_of(cells), static_cast<std::uint32_t>(entries),
                              cells.last << 6 | cells.shift});
            entries += cells.last + 1;
            keys += run.size();
        }
        entries_.resize(entries * texel_words);
        std::vector<std::vector<Crowd>> crowds(runs.size());
        const std::size_t runs_per_block = divide_up(runs.size(), divide_up(keys, keys_per_block));
        parallel_blocks(runs.size(), runs_per_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                crowds[i] = fill(nodes_[first + i], runs[i]);
            }
        });
        std::vector<KnotRun> next;
        for (const Crowd& crowd : std::views::join(crowds)) {
            entries_[crowd.word] =
                child_flag | static_cast<std::uint32_t>(nodes_.size() + next.size());
            next.push_back(crowd.run);
        }
        return next;
    }

    std::span<const std::uint64_t> keys_;
    std::uint64_t base_;
    std::size_t keys_per_cell_; ///< At least; up to twice as many, since widths are powers of two.
    std::vector<Node> nodes_;
    std::vector<std::uint32_t> entries_; ///< A cell's first key, or its child node.
};

} // namespace

TexelRow::Block write_keys(KeyArray& array, std::span<const std::uint64_t> keys, TexelRow& row) {
    // A scan reads two texels at a time, up to one pair past the last key.
    const TexelRow::Block block = row.add(keys.size() * array.stride + 2 * texel_words);
    array.first_word = block.first_word;
    parallel_blocks(keys.size(), keys_per_block, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const std::uint64_t key = keys[i] - array.base;
            block.words[i * array.stride] = static_cast<std::uint32_t>(key);
            if (array.wide) {
                block.words[i * array.stride + 1] = static_cast<std::uint32_t>(key >> 32);
            }
        }
    });
    return block;
}

Guide write_guide(const KeyArray& array, std::span<const std::uint64_t> keys,
                  std::span<const KnotRun> runs, Wanted wanted, TexelRow& row) {
    return GuideBuilder(keys, array.base, wanted == Wanted::rank ? 4 : 5).write(runs, row);
}

} // namespace texeldb::detail
