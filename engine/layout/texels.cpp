#include "layout/texels.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "layout/quantities.hpp"
#include "table/schema.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace texeldb::detail {
namespace {

/// Programs are shipped with portable headers compiled in. Raise this with any change after which
/// one of those would misread a new row, so that its `texeldb_matches` says no.
constexpr std::uint64_t texels_format = 5;

template <class Real>
std::uint32_t write_scales(const TableData& table, TexelRow& row) {
    std::vector<Real> terms(4 * table.columns.size());
    for (const auto& [name, coding] : table.codings) {
        const std::array<double, 4> own{coding.scale, coding.offset,
                                        static_cast<double>(coding.least),
                                        static_cast<double>(coding.missing)};
        std::ranges::transform(own, &terms[4 * table.column_index(name)],
                               [](double term) { return static_cast<Real>(term); });
    }
    return row.add_copy(terms);
}

/// Adds a table to the row, and writes its part of the head if it is portable.
TableLayout lay_out_table(const Table& table, const LayoutOptions& options, TexelRow::Block head,
                          TexelRow& row, SpareCache& spare) {
    const std::size_t before = row.bytes();
    TableLayout layout{.table = table,
                       .options = options,
                       .head_word = head.first_word,
                       .first_word = static_cast<std::uint32_t>(row.texels() * texel_words)};
    layout.options.cache_bytes = spare.bytes();
    if (const auto& keys = table.data()->keys; keys && keys->hash) {
        layout.slots.pilots_word = row.add_copy(keys->hash->pilots);
    }
    if (const TableData& data = *table.data(); !data.codings.empty()) {
        layout.scales_word =
            visit_real(data, [&]<class Real>(Real) { return write_scales<Real>(data, row); });
    }
    (table.kind() == TableKind::grid ? lay_out_grid : lay_out_rows)(layout, row, spare);
    layout.room_bytes = layout.bytes = row.bytes() - before;
    if (options.portable) {
        Quantities(layout).write(head.words);
    }
    return layout;
}

bool are_read_alike(const TableLayout& a, const TableLayout& b) {
    if (a.is_portable() != b.is_portable() || !schema_difference(a.data(), b.data()).empty()) {
        return false;
    }
    if (a.is_portable()) {
        return a.head_word == b.head_word;
    }
    return a.slots == b.slots && a.rows == b.rows && a.nodes == b.nodes &&
           Quantities(a) == Quantities(b) && axes_identity(a.data()) == axes_identity(b.data());
}

/// Gives the texel that kernels/accessors/strings.cl starts from.
std::array<std::uint32_t, texel_words> write_strings(const Dictionary& strings, TexelRow& row) {
    if (strings.text().size() > std::numeric_limits<std::uint32_t>::max()) {
        fail(ErrorKind::data, "the strings take over 4 GB, which texels cannot hold");
    }
    std::vector<std::uint32_t> starts{0};
    starts.insert(starts.end(), strings.ends().begin(), strings.ends().end());
    std::vector<std::uint32_t> sorted(strings.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::sort(sorted, {}, [&](std::uint32_t code) { return strings[code]; });
    return {static_cast<std::uint32_t>(strings.size()), row.add_copy(starts), row.add_copy(sorted),
            row.add_bytes(std::as_bytes(std::span(strings.text())))};
}

} // namespace

Texels::Texels(const std::vector<Table>& tables, const LayoutOptions& options) {
    const std::span first_line = row.add(line_words).words;
    std::vector<TexelRow::Block> heads(tables.size());
    for (std::size_t i = 0; options.portable && i < tables.size(); ++i) {
        heads[i] = row.add(Quantities::most_words(*tables[i].data()));
    }
    SpareCache spare(options.cache_bytes - std::min(options.cache_bytes, plain_bytes(tables)));
    for (std::size_t i = 0; i < tables.size(); ++i) {
        layouts.push_back(lay_out_table(tables[i], options, heads[i], row, spare));
    }
    if (const Dictionary* strings = strings_in(layouts)) {
        std::ranges::copy(write_strings(*strings, row), &first_line[strings_texel * texel_words]);
    }
    std::ranges::copy(stamp_of(layouts), &first_line[stamp_texel * texel_words]);
}

std::optional<Patch> patch_for(const TableLayout& old, const Table& table) {
    if (!schema_difference(old.data(), *table.data()).empty()) {
        return std::nullopt;
    }
    TexelRow changes;
    TexelRow::Block head;
    if (old.is_portable()) {
        changes.skip_to(old.head_word);
        head = changes.add(Quantities::most_words(old.data()));
    }
    changes.skip_to(old.first_word);
    SpareCache spare(old.options.cache_bytes);
    TableLayout layout = lay_out_table(table, old.options, head, changes, spare);
    if (layout.bytes > old.room_bytes || !are_read_alike(old, layout)) {
        return std::nullopt;
    }
    layout.room_bytes = old.room_bytes;
    return Patch{std::move(layout), std::move(changes)};
}

bool have_same_accessors(std::span<const TableLayout> some, std::span<const TableLayout> others) {
    return std::ranges::equal(some, others, are_read_alike);
}

std::array<std::uint32_t, texel_words> stamp_of(const std::vector<TableLayout>& layouts) {
    std::uint64_t hash = texels_format;
    for (const TableLayout& layout : layouts) {
        const LayoutOptions& options = layout.options;
        hash = hash_text(fmt::format("{} {}", options.portable, options.standalone), hash);
        hash = hash_schema(layout.data(), hash);
        if (!options.portable) {
            hash = Quantities(layout).hash(hash);
            hash = options.standalone ? hash_contents(layout.data(), hash) : hash;
        }
    }
    // As ordinary floats, so that the stamp does not rule out an image of floats.
    std::array<std::uint32_t, texel_words> stamp{};
    for (std::uint32_t& word : stamp) {
        word = 0x3F800000 | static_cast<std::uint16_t>(hash);
        hash >>= 16;
    }
    return stamp;
}

const Dictionary* strings_in(const std::vector<TableLayout>& layouts) {
    for (const TableLayout& layout : layouts) {
        for (const Column& column : layout.table.columns()) {
            if (layout.options.standalone && column.type() == Type::string) {
                return column.dictionary().get(); // A pack's columns all share it.
            }
        }
    }
    return nullptr;
}

std::uint64_t hash_contents(const TableData& table, std::uint64_t seed) {
    for (std::size_t number = 0; number < table.columns.size(); ++number) {
        const Column& column = table.columns[number];
        if (table.kind() != TableKind::grid || table.is_key(number)) {
            seed = hash_bytes(std::as_bytes(column.nulls()), hash_bytes(column.bytes(), seed));
        }
        if (const auto& strings = column.dictionary()) {
            seed = hash_bytes(std::as_bytes(strings->ends()), hash_text(strings->text(), seed));
        }
    }
    // These settle which row answers, and so what lies where.
    const TableDefinition& rules = table.definition;
    return hash_text(fmt::format("{} {} {} {} {}", to_string(rules.duplicates), rules.half_open,
                                 to_string(rules.overlap), rules.tolerance.value_or(0),
                                 axes_identity(table)),
                     seed);
}

} // namespace texeldb::detail
