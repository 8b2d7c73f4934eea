#pragma once

#include "accessors/source.hpp"
#include "layout/layout.hpp"
#include "table/grid/coordinates.hpp"

#include <algorithm>

namespace texeldb::detail {

/// What to write of a grid's accessors.
struct GridShape {
    std::vector<std::size_t> channels{}; ///< Column numbers, ascending.
    std::vector<std::size_t> inverses{};
    /// If not 0, a work-group of this size fetches its corners together.
    std::size_t cooperating = 0;
    bool prefetches = false;
    /// Whether texels are fetched a word at a time, which lets a loop over points be vectorised.
    bool by_words = false;
    /// One for each axis; if empty, all are `knot`.
    std::vector<CoordinateForm> forms{};
    bool for_users = false; ///< It then has positions, origins and a count of rows too.
};

/// How one point's nodes are read.
struct NodeFetches {
    /// Local memory has room for neighbouring work-items to share this many at a time.
    static constexpr std::size_t most_together = 16;

    std::size_t count = 0;
    std::size_t bytes = 0;  ///< Of each: a word or a texel.
    std::size_t planes = 1; ///< A spline makes them this many times.

    [[nodiscard]] std::size_t together() const { return std::min(count, most_together); }
};

NodeFetches node_fetches(const TableLayout& layout);

/// The parameters for a key and the coordinates, after `db`.
std::vector<std::string> grid_parameters(const TableData& table,
                                         std::span<const CoordinateForm> forms = {});

/// Those for the coordinates alone.
std::vector<std::string> coordinate_parameters(const TableData& table);

/// Grids with as many axes and the same precision share it.
std::string position_type(const TableData& table);

/// Writes, with a member `cN` of type PREFIX_blend for column N:
///
///     PREFIX_sample PREFIX_sample_at(db, key..., coordinate... [, LOCAL PREFIX_exchange*])
///     REAL PREFIX_inverseN_at(db, key..., coordinate...)
///     PREFIX_prefetch_index(db, key..., coordinate...)     if the shape prefetches
///     PREFIX_prefetch_values(db, key..., coordinate...)
///
/// and for users:
///
///     u32 PREFIX_row_count(db)
///     REAL PREFIX_originN(db)
///     POSITION PREFIX_position(db, coordinate..., high and low...)
///     POSITION PREFIX_position_near(db, coordinate..., high and low..., POSITION hint)
///     PREFIX_sample PREFIX_sample_cell(db, PREFIX_cell_at(db, key..., POSITION))
void write_grid_accessors(SourceWriter& out, const TableLayout& layout, const std::string& prefix,
                          const GridShape& shape);

} // namespace texeldb::detail
