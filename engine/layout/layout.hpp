#pragma once

#include "layout/records.hpp"
#include "layout/search.hpp"
#include "table/table_data.hpp"

#include <texeldb/database.hpp>

/// Where each part of each table lies in the row of texels. docs/design-notes.md says why.
namespace texeldb::detail {

/// Assumed where no measurement shows the edge of the last cache.
inline constexpr std::size_t usual_cache_bytes = 24'000'000;

/// By default, for a typical GPU.
struct LayoutOptions {
    GridLayout grid_layout = GridLayout::automatic;
    std::size_t cache_bytes = usual_cache_bytes;
    bool for_gpu = true;
    /// Whether the schema alone settles everything but the `Quantities`.
    bool portable = false;
    /// Whether the row is for a program that has no pack. It then holds the strings too, and a
    /// specialised one's stamp covers what the tables hold.
    bool standalone = false;
    /// Whether columns that have a `Coding` lie as their codes. The answers are the same.
    bool keeps_codes = true;
};

/// What a slot of the key index leads to. An empty slot repeats some other slot's key, which
/// cannot match there, so no key has to be reserved.
struct SlotLayout {
    std::uint32_t pilots_word = 0;
    Records records{};
    std::vector<BitField> keys; ///< None where keys are dense and leave no slot empty.
    /// Of a series or a curve: its run of the sorted keys, or of `EvenCells`.
    BitField begin;
    BitField end;
    BitField lower_side_holds;
    BitField origin;     ///< Of its run of `EvenCells`.
    BitField first_knot; ///< Of a curve, as the bits of a real.
    BitField last_knot;

    friend bool operator==(const SlotLayout&, const SlotLayout&) = default;
};

struct ColumnLayout {
    BitField value;
    BitField null; ///< No bits and a base of 0 for a column without nulls.
    bool is_coded = false;

    friend bool operator==(const ColumnLayout&, const ColumnLayout&) = default;
};

/// The cuts of an `AddressLine`, and a guide to their blocks.
struct CutsLayout {
    KeyArray addresses{.stride = texel_words, .wide = true}; ///< The high half, then the low one.
    Guide guide{};

    friend bool operator==(const CutsLayout&, const CutsLayout&) = default;
};

/// Records lie at "places": rows, slots, segments or cells, whichever the table's search finds.
struct RowsLayout {
    std::vector<ColumnLayout> columns;
    Records hot{};
    Records cold{}; ///< What a search has already used, and the rows' numbers.
    /// In a portable layout, where flags among the values would widen the records of every table.
    Records nulls{};
    /// Both are absent where places are rows.
    std::optional<BitField> row;
    std::optional<std::uint32_t> place_of_row_word;

    KeyArray firsts; ///< These describe `Segments`.
    Guide guide;
    BitField last;
    BitField tail;
    /// Among addresses: if this is n, the segment holds at least the 2^(n-1) codes up to `last`.
    BitField sure_bits;
    /// If not 0, places are `EvenCells` this far apart, and there are no `firsts` and no guide.
    /// The slots describe their runs, with constants in a table without a key.
    std::uint64_t cell_step = 0;
    CutsLayout cuts{};

    friend bool operator==(const RowsLayout&, const RowsLayout&) = default;
};

/// An axis, or an input curve.
struct LineLayout {
    KeyArray knots;
    Spacing spacing = Spacing::uneven;
    Guide guide{}; ///< If uneven.
    /// Where a copy of each knot lies after its node's values, so that one fetch brings both.
    std::optional<KeyArray> knots_in_nodes{};
    /// The nodes as they were given, for float64 coordinates, if float32 knots have rounded any.
    std::optional<KeyArray> exact_knots{};
    std::uint32_t count = 0;
    double first = 0;
    double last = 0;
    /// If present, knot i is exactly fma(i, steps[0], fma(i, steps[1], first)): no need to fetch
    /// it.
    std::optional<std::array<double, 2>> steps{};

    /// Whether its knots are computed, and a guess in float32 is within a quarter of a cell. That
    /// relies on `spacing_of`, by which uniform knots stray by under a hundredth.
    [[nodiscard]] bool guess_is_close() const {
        return steps && count <= 1U << 19 && (*steps)[0] > 0x1p-100 && (*steps)[0] < 0x1p100;
    }

    friend bool operator==(const LineLayout&, const LineLayout&) = default;
};

/// Where a spline's coefficients lie along one axis, in the terms that `AxisLayout` has for nodes.
struct CoefficientSteps {
    std::uint32_t brick_cells = 1;
    std::uint32_t brick_words = 0; ///< 0 on an axis of one point, whose four taps are one.
    std::uint32_t step_words = 0;

    [[nodiscard]] std::size_t words_to(std::size_t number) const {
        return number / brick_cells * brick_words + number % brick_cells * step_words;
    }

    friend bool operator==(const CoefficientSteps&, const CoefficientSteps&) = default;
};

struct AxisLayout {
    LineLayout line;
    std::optional<LineLayout> input;
    std::uint32_t input_values_word = 0;
    /// Knot i adds i / brick_cells * brick_words + i % brick_cells * step_words to an address.
    std::uint32_t brick_cells = 1;
    /// Whether a brick also repeats the next one's first knot, so that no cell straddles two.
    bool overlaps = false;
    std::uint32_t brick_words = 0;
    std::uint32_t step_words = 0;
    std::uint32_t cell_tables_word = 0; ///< Of a spline's weights, or of the stencils.
    CoefficientSteps coefficients{};

    friend bool operator==(const AxisLayout&, const AxisLayout&) = default;
};

/// One search that serves every curve of a family. Its axis is cut into about as many bins as a
/// curve has knots, and for each bin and curve a hint names the cell at the bin's middle.
struct SharedBins {
    LineLayout line;              ///< Its knots are where the bins start.
    std::uint32_t hints_word = 0; ///< The curve's slot varies fastest.

    friend bool operator==(const SharedBins&, const SharedBins&) = default;
};

/// How the channels lie within one node, or within one coefficient.
struct NodeShape {
    /// If the nodes lie as codes, that many to a word. What is measured in words within the nodes,
    /// here and in `AxisLayout`, is then measured in codes, and counts from the first.
    std::uint32_t codes_in_word = 1;
    /// Each channel's value and, in a smooth curve, its slope after it. A node is 1 or 2 words or
    /// whole texels, or any even number of words if it has its knot too.
    std::uint32_t node_words = 0;
    std::uint32_t channel_words = 0;

    [[nodiscard]] bool is_coded() const { return codes_in_word > 1; }
    [[nodiscard]] std::size_t in_texel() const { return texel_words * codes_in_word; }
    [[nodiscard]] std::size_t in_line() const { return line_words * codes_in_word; }
    [[nodiscard]] std::size_t bytes_of(std::size_t words) const {
        return 4 * words / codes_in_word;
    }

    /// Whether every other node starts in the middle of a texel, and reaches into the next.
    [[nodiscard]] bool straddles_texels() const {
        return node_words > in_texel() && node_words % in_texel() != 0;
    }

    friend bool operator==(const NodeShape&, const NodeShape&) = default;
};

struct NodesLayout {
    GridLayout kind = GridLayout::row_major;
    std::vector<AxisLayout> axes;
    std::uint32_t first_word = 0;
    NodeShape stored{}; ///< Of a node.
    /// A curve with one word to a node keeps it after its knot, so the search brings it along.
    bool beside_knots = false;
    /// Along this many last axes, a node's texel also holds the next nodes.
    std::uint32_t folded_axes = 0;
    /// Of what a lookup blends: the nodes, or else the coefficients. Those are never codes, which
    /// would change the answers.
    NodeShape blended{};
    std::uint32_t spline_word = 0; ///< Where the coefficients start.
    std::optional<SharedBins> bins{};

    friend bool operator==(const NodesLayout&, const NodesLayout&) = default;
};

struct TableLayout {
    Table table;
    LayoutOptions options{};     ///< With the cache that was spare when its turn came.
    std::uint32_t head_word = 0; ///< Of its `Quantities`, if it is portable.
    std::uint32_t first_word = 0;
    std::size_t bytes = 0;
    std::size_t room_bytes = 0; ///< More than that, where it has replaced a larger table.
    /// Four reals for each column, if some lie as scaled codes. kernels/accessors/scaled.cl reads
    /// them.
    std::uint32_t scales_word = 0;
    SlotLayout slots{};
    RowsLayout rows{};
    NodesLayout nodes{};

    [[nodiscard]] const TableData& data() const { return *table.data(); }
    [[nodiscard]] bool is_portable() const { return options.portable; }
    /// Kernels are shaped by these two, so a portable layout gives what later data might make them.
    [[nodiscard]] std::size_t bytes_to_expect() const {
        return is_portable() ? usual_cache_bytes : bytes;
    }
    [[nodiscard]] bool is_hashed() const {
        return data().keys && (is_portable() || data().keys->hash);
    }
    [[nodiscard]] std::string describe() const;
};

/// A smooth curve keeps each value beside a real slope, where a code would save no room.
bool can_lie_as_codes(const TableData& grid);

/// Roughly what lookups touch before any layout has spent anything.
std::size_t plain_bytes(const std::vector<Table>& tables);

// The steps of making `Texels`.
void lay_out_rows(TableLayout& layout, TexelRow& row, SpareCache& spare);
void lay_out_grid(TableLayout& layout, TexelRow& row, SpareCache& spare);
/// Writes a record for each key of a table whose keys lead to runs of sorted values.
void lay_out_slots(TableLayout& layout, std::span<const KnotRun> runs, TexelRow& row,
                   SpareCache& spare, std::vector<std::uint64_t> origins = {});

} // namespace texeldb::detail
