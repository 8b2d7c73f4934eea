#include "layout/search.hpp"

#include "base/parallel.hpp"
#include "column/values.hpp"

#include <algorithm>
#include <bit>

namespace texeldb::detail {
namespace {

constexpr std::size_t most_roots = 1024;
constexpr std::size_t keys_per_root = 256;
constexpr std::size_t most_cells = std::size_t{1} << 26;
constexpr std::size_t crowded = 16;
constexpr std::size_t most_marks = 12;
/// On average, and few, since some runs have many times their share.
constexpr std::size_t keys_per_block = std::size_t{1} << 15;
constexpr std::uint32_t node_flag = 0x80000000;

/// One texel. The flag tells it from an entry that begins with a rank.
struct Node {
    std::uint32_t flag_and_first_entry = 0;
    std::uint32_t last_cell_and_shift = 0;
    std::uint64_t origin = 0;
};

/// Keys that get a node of their own, and the texel where it goes.
struct Crowd {
    std::uint32_t* texel = nullptr;
    KnotRun run;
};

/// Cells of a power-of-two width that cover a run of keys.
struct Cells {
    std::uint64_t origin = 0;
    std::uint32_t shift = 0;
    std::uint32_t last = 0;

    Cells(const SortedKeys& keys, KnotRun run, std::size_t most) {
        if (run.size() == 0 || most < 2) {
            return;
        }
        origin = keys[run.begin];
        const std::uint64_t span = keys[run.end - 1] - origin;
        while (span >> shift >= most) {
            ++shift;
        }
        last = static_cast<std::uint32_t>(span >> shift);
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
    GuideBuilder(const SortedKeys& keys, std::uint64_t base, std::size_t keys_per_cell,
                 TexelRow& row)
        : keys_(keys), base_(base), keys_per_cell_(keys_per_cell), row_(row) {}

    Guide write(std::span<const KnotRun> runs) && {
        const std::vector<KnotRun> roots =
            runs.size() == 1 ? cut_into_roots(runs[0]) : std::vector(runs.begin(), runs.end());
        const TexelRow::Block block = row_.add(roots.size() * texel_words);
        guide_.roots_texel = static_cast<std::uint32_t>(block.first_texel());
        guide_.entries_texel = static_cast<std::uint32_t>(row_.texels());
        std::vector<Crowd> level;
        for (const KnotRun& root : roots) {
            level.push_back({&block.words[level.size() * texel_words], root});
        }
        while (!level.empty()) {
            level = add_level(level);
        }
        return guide_;
    }

private:
    [[nodiscard]] std::uint64_t origin_of(const Cells& cells) const {
        return std::max(cells.origin, base_) - base_;
    }

    std::vector<KnotRun> cut_into_roots(KnotRun run) {
        const Cells cells(keys_, run, std::min(most_roots, keys_.count / keys_per_root));
        guide_.root_origin = origin_of(cells);
        guide_.root_shift = cells.shift;
        guide_.last_root = cells.last;
        std::vector<KnotRun> roots(cells.last + 1, run);
        const auto all = std::views::iota(run.begin, run.end);
        const std::size_t block = divide_up(roots.size(), divide_up(run.size() + 1, 1 << 17));
        parallel_blocks(cells.last, block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t cell = begin; cell < end; ++cell) {
                roots[cell].end = roots[cell + 1].begin = *std::ranges::partition_point(
                    all, [&](std::uint32_t key) { return cells.of(keys_[key]) <= cell; });
            }
        });
        return roots;
    }

    [[nodiscard]] Cells cells_for(KnotRun run) const {
        return {keys_, run, std::clamp<std::size_t>(run.size() / keys_per_cell_, 2, most_cells)};
    }

    /// Writes a node's entries, and gives the crowded cells that another node can divide.
    [[nodiscard]] std::vector<Crowd> fill(std::span<std::uint32_t> entries, KnotRun run) const {
        const Cells cells = cells_for(run);
        const auto entry_of = [&](std::size_t cell) { return entries.subspan(cell * texel_words); };
        for (std::uint32_t cell = 0; cell <= cells.last; ++cell) {
            std::ranges::fill(entry_of(cell).subspan(1, texel_words - 1), 0xFFFFFFFF);
        }
        // An entry's first word counts its keys at first.
        for_each_read(keys_.read, run.begin, run.end, [&](std::size_t, std::uint64_t key) {
            const std::span entry = entry_of(cells.of(key));
            if (const std::uint32_t before = entry[0]++; before < most_marks) {
                store(&entry[1], before, cells.mark_of(key));
            }
        });
        std::vector<Crowd> crowds;
        KnotRun part{run.begin, run.begin};
        for (std::uint32_t cell = 0; cell <= cells.last; ++cell) {
            std::uint32_t& first = entry_of(cell)[0];
            part = {part.end, part.end + first};
            first = part.begin;
            if (part.size() > crowded && keys_[part.begin] != keys_[part.end - 1]) {
                crowds.push_back({&first, part});
            }
        }
        return crowds;
    }

    /// Writes each crowd's node, and its entries on all cores. Gives the crowds of the next level.
    std::vector<Crowd> add_level(std::span<const Crowd> level) {
        const std::size_t first_entry = row_.texels() - guide_.entries_texel;
        std::vector<std::size_t> entries_before{0};
        std::size_t keys = 1;
        for (const auto& [texel, run] : level) {
            const Cells cells = cells_for(run);
            const auto first = static_cast<std::uint32_t>(first_entry + entries_before.back());
            store(texel, 0,
                  Node{node_flag | first, cells.last << 6 | cells.shift, origin_of(cells)});
            entries_before.push_back(entries_before.back() + cells.last + 1);
            keys += run.size();
        }
        const std::span words = row_.add(entries_before.back() * texel_words).words;
        std::vector<std::vector<Crowd>> crowds(level.size());
        const std::size_t nodes_per_block =
            divide_up(level.size(), divide_up(keys, keys_per_block));
        parallel_blocks(level.size(), nodes_per_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                crowds[i] = fill(words.subspan(entries_before[i] * texel_words), level[i].run);
            }
        });
        std::vector<Crowd> next;
        std::ranges::copy(std::views::join(crowds), std::back_inserter(next));
        return next;
    }

    const SortedKeys& keys_;
    std::uint64_t base_;
    std::size_t keys_per_cell_; ///< At least; up to twice as many, since widths are powers of two.
    TexelRow& row_;
    Guide guide_;
};

} // namespace

void write_keys(KeyArray& array, const SortedKeys& keys, TexelRow& row, WordBesideKey beside) {
    array.stride = array.wide || beside ? 2 : 1;
    const auto fill = [array, keys, beside = std::move(beside)](std::size_t offset,
                                                                std::span<std::uint32_t> words) {
        const std::size_t end = std::min(keys.count, (offset + words.size()) / array.stride);
        for_each_read(keys.read, offset / array.stride, end, [&](std::size_t i, std::uint64_t key) {
            key -= array.base;
            const std::span place = words.subspan(i * array.stride - offset);
            place[0] = static_cast<std::uint32_t>(key);
            if (array.stride == 2) {
                place[1] = beside ? beside(i) : static_cast<std::uint32_t>(key >> 32);
            }
        });
    };
    // A scan reads two texels at a time, up to one pair past the last key.
    array.first_word = row.add_deferred(keys.count * array.stride + 2 * texel_words, 1, fill);
}

Guide write_guide(const KeyArray& array, const SortedKeys& keys, std::span<const KnotRun> runs,
                  Wanted wanted, TexelRow& row) {
    return GuideBuilder(keys, array.base, wanted == Wanted::rank ? 4 : 5, row).write(runs);
}

} // namespace texeldb::detail
