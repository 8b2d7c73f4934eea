// Row, key, range and as-of tables as records.

#include "base/parallel.hpp"
#include "layout/even_cells.hpp"
#include "layout/layout.hpp"

#include <algorithm>
#include <bit>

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
std::uint32_t write_places_of_rows(const TableData& table, PlaceRows& places, TexelRow& texels) {
    const std::size_t count = table.rows();
    const TexelRow::Block block = texels.add(count);
    // A row may be at several places. Taking its first gives the same texels on every run.
    const bool may_repeat = table.kind() != TableKind::key;
    std::ranges::fill(block.words.first(count), no_row);
    const std::span rows = places.list();
    parallel_blocks(places.size(), 1 << 17, [&](std::size_t begin, std::size_t end) {
        for (std::size_t place = begin; place < end; ++place) {
            const std::size_t row = rows.empty() ? place : rows[place];
            if (row != no_row && may_repeat) {
                lower_to(block.words[row], static_cast<std::uint32_t>(place));
            } else if (row != no_row) {
                block.words[row] = static_cast<std::uint32_t>(place);
            }
        }
    });
    std::vector<std::uint32_t> losers;
    for (std::uint32_t row = 0; row < count; ++row) {
        if (block.words[row] == no_row) {
            block.words[row] = static_cast<std::uint32_t>(places.size() + losers.size());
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
bool keys_fill_their_span(const TableLayout& layout) {
    return layout.data().keys && !layout.is_hashed() && !layout.data().keys->has_empty_slots;
}

/// The search has already used these columns, so they lie apart and cost no cache unless read.
bool is_searched(const TableLayout& layout, std::size_t column) {
    const TableData& table = layout.data();
    const TableDefinition& rules = table.definition;
    const std::string& name = table.columns[column].name();
    if (table.is_key(column)) {
        return table.kind() != TableKind::key || keys_fill_their_span(layout) ||
               is_128_bit(table.columns[column].type().element);
    }
    return name == rules.low || name == rules.high || name == rules.asof;
}

/// Whether the search's own keys are this column, as integer times are when no row lost.
bool is_among_keys(const TableLayout& layout, std::size_t column) {
    const TableData& table = layout.data();
    const Column& times = table.columns[column];
    return !layout.is_portable() && layout.rows.cell_step == 0 &&
           times.name() == table.definition.asof && !is_float(times.type().element) &&
           table.segments.rows.size() == table.rows();
}

/// The segment at each place of a range or as-of table.
using PlaceSegments = PlaceRows;

void add_segment_ends(RecordPacker& packer, const TableData& table, const PlaceSegments& at_place,
                      RowsLayout& layout) {
    if (!table.segments.have_ends) {
        return;
    }
    // Places run through the segments in order. Those of rows that lost come last, and need none.
    const auto pairs = [at_place, ends = segment_ends(table)](std::size_t first,
                                                              std::span<RecordPacker::Pair> read) {
        if (at_place.size() == 0) {
            std::ranges::fill(read, RecordPacker::Pair{});
            return;
        }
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
    packer.add_pairs(layout.last, layout.tail, {64, 2}, pairs);
}

void add_sure_bits(RecordPacker& packer, const TableData& table, RowsLayout& layout) {
    const auto bits = [firsts = first_values(table),
                       ends = segment_ends(table)](std::size_t place) {
        if (place >= firsts.count) {
            return 0;
        }
        Segments::End end;
        ends(place, {&end, 1});
        const std::uint64_t first = firsts[place];
        const bool stands_alone = place + 1 == firsts.count || firsts[place + 1] > end.last;
        return stands_alone && first <= end.last
                   ? std::min(static_cast<int>(std::bit_width(end.last - first + 1)), 63)
                   : 0;
    };
    packer.add_numbers(layout.sure_bits, 6, bits);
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

/// Whether the segments' starts may span more than 32 bits. An open-ended range starts at 0.
bool may_be_wide(const TableData& table) {
    const Type type = table.indexed_column().type().element;
    return size_of(type) > 4 || (table.kind() == TableKind::range && type != Type::float32);
}

CutsLayout lay_out_cuts(const AddressLine& line, TexelRow& row) {
    CutsLayout cuts;
    if (!line.cuts.empty()) {
        const auto block_of = [&](std::size_t cut) {
            return AddressLine::block_of(line.cuts[cut]);
        };
        const SortedKeys blocks{line.cuts.size(), one_by_one<std::uint64_t>(block_of)};
        const KnotRun all{0, static_cast<std::uint32_t>(blocks.count)};
        cuts.addresses.first_word = row.add_copy(line.cuts);
        cuts.guide = write_guide(cuts.addresses, blocks, {&all, 1}, Wanted::rank, row);
    }
    return cuts;
}

PlaceSegments lay_out_search(TableLayout& layout, TexelRow& row, SpareCache& spare) {
    if (const auto& addresses = layout.data().addresses) {
        layout.rows.cuts = lay_out_cuts(*addresses, row);
    }
    const Segments& segments = layout.data().segments;
    std::vector<KnotRun> runs;
    for (std::size_t slot = 1; slot < segments.begins.size(); ++slot) {
        runs.push_back({segments.begins[slot - 1], segments.begins[slot]});
    }
    const SortedKeys values = first_values(layout.data());
    if (const auto cells = layout.is_portable() ? std::nullopt : even_cells(values, runs);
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
    firsts.wide = layout.is_portable() ? may_be_wide(layout.data()) : firsts.wide;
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

void add_ends_of_curves(RecordPacker& packer, const TableData& family, SlotLayout& slots) {
    const auto bits_of_knot = [knots = family.knots(0)](std::size_t knot) -> std::uint64_t {
        const double value = knots[knot] + 0.0; // As a search has it, with no -0.
        return knots.precision == Precision::f32
                   ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                   : std::bit_cast<std::uint64_t>(value);
    };
    const std::span runs = family.lattice.axes[0].runs;
    const auto bits = static_cast<std::uint32_t>(8 * size_of(family.real_type()));
    packer.add_numbers(slots.first_knot, bits,
                       [=](std::size_t slot) { return bits_of_knot(runs[slot].begin); });
    packer.add_numbers(slots.last_knot, bits, [=](std::size_t slot) {
        return bits_of_knot(std::max(runs[slot].end, 1U) - 1);
    });
}

/// The three arrays of records at a table's places.
struct PlacePackers {
    RecordPacker hot;
    RecordPacker cold;
    RecordPacker nulls;
};

void add_column(PlacePackers& packers, TableLayout& layout, std::size_t number) {
    const Column& column = layout.data().columns[number];
    ColumnLayout& fields = layout.rows.columns[number];
    if (is_among_keys(layout, number)) {
        const KeyArray& keys = layout.rows.firsts;
        fields.value = {{"search.keys", keys.first_word, 32 * keys.stride},
                        0,
                        32 * keys.stride,
                        keys.base ^ order_flip(column.type().element)};
        return;
    }
    RecordPacker& packer = is_searched(layout, number) ? packers.cold : packers.hot;
    const Coding* const coding = layout.data().coding_of(number);
    fields.is_coded = coding != nullptr && layout.options.keeps_codes;
    packer.add_values(fields.value, fields.is_coded ? coding->codes : column);
    if (layout.is_portable() ? !layout.data().is_key(number) : !column.nulls().empty()) {
        (layout.is_portable() ? packers.nulls : packer).add_null_flags(fields.null, column);
    }
}

/// A key table checks a key against its own record, where a key of 128 bits also lies as halves.
void add_key_halves(RecordPacker& packer, TableLayout& layout) {
    const TableData& table = layout.data();
    layout.slots.keys.resize(table.key_parts.size());
    for (std::size_t part = 0; part < table.key_parts.size(); ++part) {
        if (is_128_bit(table.column(table.key_parts[part].name()).type().element)) {
            packer.add_values(layout.slots.keys[part], table.key_parts[part]);
        }
    }
}

void share_key_fields(TableLayout& layout) {
    const TableData& table = layout.data();
    for (std::size_t part = 0; part < layout.slots.keys.size(); ++part) {
        const std::size_t column = table.column_index(table.key_parts[part].name());
        if (!is_128_bit(table.columns[column].type().element)) {
            layout.slots.keys[part] = layout.rows.columns[column].value;
        }
    }
}

} // namespace

void lay_out_slots(TableLayout& layout, std::span<const KnotRun> runs, TexelRow& row,
                   SpareCache& spare, std::vector<std::uint64_t> origins) {
    const std::vector<ColumnView> keys = layout.data().key_views();
    SlotLayout& slots = layout.slots;
    RecordPacker packer("slots", PlaceRows(rows_of_slots(layout.data())), layout.is_portable());
    slots.keys.resize(keys_fill_their_span(layout) ? 0 : keys.size());
    for (std::size_t part = 0; part < slots.keys.size(); ++part) {
        packer.add_values(slots.keys[part], keys[part]);
    }
    const auto kept = std::make_shared<const std::vector<KnotRun>>(runs.begin(), runs.end());
    packer.add_numbers(slots.begin, 32, [kept](std::size_t slot) { return (*kept)[slot].begin; });
    packer.add_numbers(slots.end, 32, [kept](std::size_t slot) { return (*kept)[slot].end; });
    if (layout.table.kind() == TableKind::grid) {
        packer.add_numbers(slots.lower_side_holds, 1,
                           [kept](std::size_t slot) { return (*kept)[slot].lower_side_holds; });
        add_ends_of_curves(packer, layout.data(), slots);
    }
    if (!origins.empty()) {
        const auto held = std::make_shared<const std::vector<std::uint64_t>>(std::move(origins));
        packer.add_numbers(slots.origin, 64, [held](std::size_t slot) { return (*held)[slot]; });
    }
    slots.records = packer.write(row, spare);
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
        (!layout.is_portable() && places.size() == table.rows() &&
         std::ranges::equal(places.list(), std::views::iota(std::size_t{0}, places.list().size())));
    if (places_are_rows) {
        places = PlaceRows(table.rows());
    } else {
        rows.place_of_row_word = write_places_of_rows(table, places, row);
    }
    PlacePackers packers{{"hot", places, layout.is_portable()},
                         {"cold", places, layout.is_portable()},
                         {"nulls", places, layout.is_portable()}};
    rows.columns.resize(table.columns.size());
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        add_column(packers, layout, column);
    }
    add_segment_ends(packers.hot, table, segments, rows);
    if (table.addresses && rows.cell_step == 0) {
        add_sure_bits(packers.hot, table, rows);
    }
    const bool checks_keys = table.kind() == TableKind::key && !keys_fill_their_span(layout);
    if (checks_keys) {
        add_key_halves(packers.hot, layout);
    }
    if (!places_are_rows) {
        packers.cold.add_numbers(rows.row.emplace(), 32, places);
    }
    const auto has_nulls = [](const Column& column) { return !column.nulls().empty(); };
    rows.hot = packers.hot.write(row, spare);
    rows.cold = packers.cold.write_tightly(row);
    rows.nulls = packers.nulls.write_if(std::ranges::any_of(table.columns, has_nulls), row);
    if (checks_keys) {
        share_key_fields(layout);
    }
}

} // namespace texeldb::detail
