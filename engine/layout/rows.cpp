// Row, key, range and as-of tables as records.

#include "base/parallel.hpp"
#include "layout/even_cells.hpp"
#include "layout/layout.hpp"

#include <algorithm>
#include <atomic>

namespace texeldb::detail {
namespace {

std::span<const std::uint32_t> rows_of_slots(const TableData& table) {
    return std::span(table.keys->first_row_of_slot)
        .first(table.rows() == 0 ? 0 : table.keys->slots());
}

/// Which row each slot of a key table shows. It borrows the index's list unless it must change it.
PlaceRows rows_of_keys(const TableData& table) {
    const std::span firsts = rows_of_slots(table);
    const std::vector<std::uint32_t>& slots = table.keys->slot_of_row;
    if (table.definition.duplicates != Duplicates::last || slots.empty()) {
        return PlaceRows(firsts);
    }
    std::vector<std::uint32_t> lasts(firsts.begin(), firsts.end());
    for (std::uint32_t row = 0; row < slots.size(); ++row) {
        lasts[slots[row]] = row;
    }
    return PlaceRows::owning(std::move(lasts));
}

/// Writes each row's place. A row that lost to a duplicate or an overlap gets one here, so that it
/// can still be read by its number.
std::uint32_t write_places_of_rows(std::size_t count, PlaceRows& places, TexelRow& texels) {
    const std::span rows = places.list();
    const TexelRow::Block block = texels.add(count);
    // A row at several places has the same fields at each, so any of them will do.
    parallel_blocks(rows.size(), 1 << 17, [&](std::size_t begin, std::size_t end) {
        for (std::size_t place = begin; place < end; ++place) {
            if (rows[place] != no_row) {
                std::atomic_ref(block.words[rows[place]])
                    .store(static_cast<std::uint32_t>(place), std::memory_order_relaxed);
            }
        }
    });
    std::vector<std::uint32_t> losers;
    for (std::uint32_t row = 0; row < count; ++row) {
        if (block.words[row] == 0 && (rows.empty() || rows[0] != row)) {
            block.words[row] = static_cast<std::uint32_t>(rows.size() + losers.size());
            losers.push_back(row);
        }
    }
    if (!losers.empty()) {
        losers.insert(losers.begin(), rows.begin(), rows.end());
        places = PlaceRows::owning(std::move(losers));
    }
    return block.first_word;
}

/// Dense keys without a gap need no checking: any key within their span is there.
bool keys_fill_their_span(const TableData& table) {
    return table.keys && !table.keys->hash && !table.keys->has_empty_slots;
}

/// The search has already used these columns, so they lie apart and cost no cache unless read.
bool is_searched(const TableData& table, std::size_t column) {
    const TableDefinition& rules = table.definition;
    const std::string& name = table.columns[column].name();
    if (table.is_key(column)) {
        return table.kind() != TableKind::key || keys_fill_their_span(table);
    }
    return name == rules.low || name == rules.high || name == rules.asof;
}

/// Whether the search's own keys are this column, as integer times are when no row lost.
bool is_among_keys(const TableData& table, std::size_t column) {
    const Column& times = table.columns[column];
    return times.name() == table.definition.asof && !is_float(times.type().element) &&
           table.segments.rows.size() == table.rows();
}

/// The segment at each place of a range or as-of table.
using PlaceSegments = PlaceRows;

void add_segment_ends(RecordPacker& packer, const TableData& table, const PlaceSegments& at_place,
                      RowsLayout& layout) {
    if (!table.segments.have_ends || at_place.size() == 0) {
        return;
    }
    // Places run through the segments in order. Those of rows that lost come last, and need none.
    const auto pairs = [at_place, ends = segment_ends(table)](std::size_t first,
                                                              std::span<RecordPacker::Pair> read) {
        const auto segment = [&](std::size_t i) {
            return at_place(std::min(first + i, at_place.size() - 1));
        };
        std::size_t i = 0;
        for_each_read(ends, segment(0), segment(read.size() - 1) + 1,
                      [&](std::size_t number, const Segments::End& end) {
                          for (; i < read.size() && segment(i) == number; ++i) {
                              read[i] = {end.last, end.tail};
                          }
                      });
    };
    packer.add_pairs(layout.last, layout.tail, pairs);
}

/// What a record for each cell takes of the cache, beyond one for each segment and a search.
std::size_t cost_of(const EvenCells& cells, const TableData& table) {
    constexpr std::size_t search_bytes = 6;
    std::size_t row_bytes = 0;
    for (const std::size_t column : table.value_columns()) {
        row_bytes += table.columns[column].type().bytes();
    }
    const std::size_t segments = table.segments.rows.size();
    return std::max((cells.size() - segments) * row_bytes, segments * search_bytes) -
           segments * search_bytes;
}

void lay_out_cells(TableLayout& layout, const EvenCells& cells, TexelRow& row, SpareCache& spare) {
    layout.rows.cell_step = cells.step;
    if (layout.data().keys) {
        lay_out_slots(layout, cells.runs, row, spare, cells.origins);
    } else {
        layout.slots.end.base = cells.size();
        layout.slots.origin.base = cells.origins[0];
    }
}

PlaceSegments lay_out_search(TableLayout& layout, TexelRow& row, SpareCache& spare) {
    const Segments& segments = layout.data().segments;
    std::vector<KnotRun> runs;
    for (std::size_t slot = 1; slot < segments.begins.size(); ++slot) {
        runs.push_back({segments.begins[slot - 1], segments.begins[slot]});
    }
    const SortedKeys values = first_values(layout.data());
    if (const auto cells = even_cells(values, runs);
        cells && spare.spend(cost_of(*cells, layout.data()))) {
        lay_out_cells(layout, *cells, row, spare);
        return cells->size() == values.count
                   ? PlaceSegments(values.count)
                   : PlaceSegments::owning(cells->key_numbers(values, runs));
    }
    KeyArray& firsts = layout.rows.firsts;
    if (values.count != 0) {
        std::uint64_t least = values[0];
        std::uint64_t greatest = least;
        for (const KnotRun& run : runs | std::views::filter(&KnotRun::size)) {
            least = std::min(least, values[run.begin]);
            greatest = std::max(greatest, values[run.end - 1]);
        }
        firsts = {.wide = (greatest - least) >> 32 != 0, .base = least};
    }
    write_keys(firsts, values, row);
    layout.rows.guide = write_guide(firsts, values, runs, Wanted::rank, row);
    if (layout.data().keys) {
        lay_out_slots(layout, runs, row, spare);
    }
    return PlaceSegments(values.count);
}

PlaceRows rows_of_segments(const Segments& segments, const PlaceSegments& at_place) {
    if (at_place.list().empty() || segments.rows.list().empty()) {
        return at_place.list().empty() ? segments.rows : at_place;
    }
    std::vector<std::uint32_t> rows(at_place.size());
    std::ranges::transform(at_place.list(), rows.begin(),
                           [&](std::uint32_t segment) { return segments.rows.list()[segment]; });
    return PlaceRows::owning(std::move(rows));
}

} // namespace

void lay_out_slots(TableLayout& layout, std::span<const KnotRun> runs, TexelRow& row,
                   SpareCache& spare, std::vector<std::uint64_t> origins) {
    const std::vector<ColumnView> keys = layout.data().key_views();
    SlotLayout& slots = layout.slots;
    RecordPacker packer{PlaceRows(rows_of_slots(layout.data()))};
    slots.keys.resize(keys_fill_their_span(layout.data()) ? 0 : keys.size());
    for (std::size_t part = 0; part < slots.keys.size(); ++part) {
        packer.add_values(slots.keys[part], keys[part]);
    }
    const auto kept = std::make_shared<const std::vector<KnotRun>>(runs.begin(), runs.end());
    packer.add_numbers(slots.begin, [kept](std::size_t slot) { return (*kept)[slot].begin; });
    packer.add_numbers(slots.end, [kept](std::size_t slot) { return (*kept)[slot].end; });
    packer.add_numbers(slots.lower_side_holds,
                       [kept](std::size_t slot) { return (*kept)[slot].lower_side_holds; });
    if (!origins.empty()) {
        const auto held = std::make_shared<const std::vector<std::uint64_t>>(std::move(origins));
        packer.add_numbers(slots.origin, [held](std::size_t slot) { return (*held)[slot]; });
    }
    packer.write(row, spare);
}

void lay_out_rows(TableLayout& layout, TexelRow& row, SpareCache& spare) {
    const TableData& table = layout.data();
    RowsLayout& rows = layout.rows;
    const PlaceSegments segments =
        table.segments.begins.empty() ? PlaceSegments(0) : lay_out_search(layout, row, spare);
    PlaceRows places = table.kind() == TableKind::key ? rows_of_keys(table)
                                                      : rows_of_segments(table.segments, segments);
    const bool places_are_rows =
        table.kind() == TableKind::rows ||
        (places.size() == table.rows() &&
         std::ranges::equal(places.list(), std::views::iota(std::size_t{0}, places.list().size())));
    if (places_are_rows) {
        places = PlaceRows(table.rows());
    } else {
        rows.place_of_row_word = write_places_of_rows(table.rows(), places, row);
    }
    RecordPacker hot(places);
    RecordPacker cold(places);
    rows.columns.resize(table.columns.size());
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (rows.cell_step == 0 && is_among_keys(table, column)) {
            const KeyArray& keys = rows.firsts;
            const std::uint64_t flip = order_flip(table.columns[column].type().element);
            rows.columns[column].value = {
                {keys.first_word, 32 * keys.stride}, 0, 32 * keys.stride, keys.base ^ flip};
            continue;
        }
        RecordPacker& packer = is_searched(table, column) ? cold : hot;
        packer.add_values(rows.columns[column].value, table.columns[column]);
        if (!table.columns[column].nulls().empty()) {
            packer.add_null_flags(rows.columns[column].null, table.columns[column]);
        }
    }
    add_segment_ends(hot, table, segments, rows);
    if (!places_are_rows) {
        cold.add_numbers(rows.row.emplace(), places);
    }
    rows.stride_bits = hot.write(row, spare).stride_bits;
    SpareCache nothing(0);
    cold.write(row, nothing);
    if (table.kind() == TableKind::key && !keys_fill_their_span(table)) {
        for (const std::string& key : table.definition.key) {
            layout.slots.keys.push_back(rows.columns[table.column_index(key)].value);
        }
    }
}

} // namespace texeldb::detail
