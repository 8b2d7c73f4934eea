#pragma once

#include "layout/records.hpp"
#include "layout/search.hpp"
#include "table/table_data.hpp"

#include <texeldb/database.hpp>

/// Where each part of each table lies in the row of texels. docs/design-notes.md says why.
namespace texeldb::detail {

/// What a slot of the key index leads to. An empty slot repeats some other slot's key, which
/// cannot match there, so no key has to be reserved.
struct SlotLayout {
    std::uint32_t pilots_word = 0;
    std::vector<BitField> keys; ///< None where keys are dense and leave no slot empty.
    /// Of a series or a curve: its run of the sorted keys, or of `EvenCells`.
    BitField begin;
    BitField end;
    BitField lower_side_holds;
    BitField origin; ///< Of its run of `EvenCells`.
};

struct ColumnLayout {
    BitField value;
    BitField null; ///< No bits and a base of 0 for a column without nulls.
};

/// Records lie at "places": rows, slots, segments or cells, whichever the table's search finds.
struct RowsLayout {
    std::vector<ColumnLayout> columns;
    std::uint32_t stride_bits = 0;
    /// Both are absent where places are rows.
    std::optional<BitField> row;
    std::optional<std::uint32_t> place_of_row_word;

    KeyArray firsts; ///< These describe `Segments`.
    Guide guide;
    BitField last;
    BitField tail;
    /// If not 0, places are `EvenCells` this far apart, and there are no `firsts` and no guide.
    /// The slots describe their runs, with constants in a table without a key.
    std::uint64_t cell_step = 0;
};

/// An axis, or an input curve.
struct LineLayout {
    KeyArray knots;
    Spacing spacing = Spacing::uneven;
    Guide guide; ///< If uneven.
    /// The nodes as they were given, for float64 coordinates, if float32 knots have rounded any.
    std::optional<KeyArray> exact_knots{};
    std::uint32_t count = 0;
    double first = 0;
    double last = 0;
    /// If present, knot i is exactly fma(i, steps[0], fma(i, steps[1], first)): no need to fetch
    /// it.
    std::optional<std::array<double, 2>> steps;

    /// Whether its knots are computed, and a guess in float32 is within a quarter of a cell. That
    /// relies on `spacing_of`, by which uniform knots stray by under a hundredth.
    [[nodiscard]] bool guess_is_close() const {
        return steps && count <= 1U << 19 && (*steps)[0] > 0x1p-100 && (*steps)[0] < 0x1p100;
    }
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
    std::uint32_t spline_weights_word = 0;
    std::uint32_t spline_step_words = 0;
};

struct NodesLayout {
    GridLayout kind = GridLayout::row_major;
    std::vector<AxisLayout> axes;
    std::uint32_t first_word = 0;
    /// 1, 2 or whole texels: each channel's value and, in a smooth curve, its slope after it.
    std::uint32_t node_words = 0;
    std::uint32_t channel_words = 0;
    /// A curve with one word to a node keeps it after its knot, so the search brings it along.
    bool beside_knots = false;
    /// Along this many last axes, a node's texel also holds the next nodes.
    std::uint32_t folded_axes = 0;
    std::uint32_t spline_word = 0; ///< Coefficients, channel varying fastest.
};

struct TableLayout {
    Table table;
    std::size_t bytes = 0;
    SlotLayout slots{};
    RowsLayout rows{};
    NodesLayout nodes{};

    [[nodiscard]] const TableData& data() const { return *table.data(); }
    [[nodiscard]] std::string describe() const;
};

/// Assumed where no measurement shows the edge of the last cache.
inline constexpr std::size_t usual_cache_bytes = 24'000'000;

/// By default, for a typical GPU.
struct LayoutOptions {
    GridLayout grid_layout = GridLayout::automatic;
    std::size_t cache_bytes = usual_cache_bytes;
    bool for_gpu = true;
};

/// Roughly what lookups touch before any layout has spent anything.
std::size_t plain_bytes(const std::vector<Table>& tables);

/// Adds the tables to `row`, which they must outlive.
std::vector<TableLayout> lay_out(const std::vector<Table>& tables, const LayoutOptions& options,
                                 TexelRow& row);

// The steps of `lay_out`.
void lay_out_rows(TableLayout& layout, TexelRow& row, SpareCache& spare);
void lay_out_grid(TableLayout& layout, const LayoutOptions& options, TexelRow& row,
                  SpareCache& spare);
/// Writes a record for each key of a table whose keys lead to runs of sorted values.
void lay_out_slots(TableLayout& layout, std::span<const KnotRun> runs, TexelRow& row,
                   SpareCache& spare, std::vector<std::uint64_t> origins = {});

} // namespace texeldb::detail
