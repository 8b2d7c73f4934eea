#pragma once

#include "layout/layout.hpp"

namespace texeldb::detail {

/// What it takes to put another table in one's place.
struct Patch {
    TableLayout layout;
    TexelRow row; ///< Only the blocks that change, at their places in the whole row.
};

/// Tables laid out in a row of texels. Making one needs no device.
///
/// The row starts with a head: a cache line for the stamp and for where the strings are, and then,
/// if it is portable, each table's `Quantities`. The tables follow.
struct Texels {
    static constexpr std::uint32_t stamp_texel = 0;
    static constexpr std::uint32_t strings_texel = 1;

    Texels(const std::vector<Table>& tables, const LayoutOptions& options);

    TexelRow row;
    std::vector<TableLayout> layouts; ///< They keep alive the tables, which `row` reads.
};

/// Lays out another table at one's place. Empty unless it fits there and has the same accessors.
std::optional<Patch> patch_for(const TableLayout& old, const Table& table);

/// Whether the same text reads both.
bool have_same_accessors(std::span<const TableLayout> some, std::span<const TableLayout> others);

/// The first texel, by which a header knows the rows that it can read.
std::array<std::uint32_t, texel_words> stamp_of(const std::vector<TableLayout>& layouts);

/// The dictionary, if the row holds it.
const Dictionary* strings_in(const std::vector<TableLayout>& layouts);

/// Of everything in a table but a grid's values, which can change under a kernel's feet.
std::uint64_t hash_contents(const TableData& table, std::uint64_t seed);

} // namespace texeldb::detail
