#pragma once

#include "accessors/quantity_reader.hpp"

namespace texeldb::detail {

/// The struct that a table's accessors return.
struct RowShape {
    std::string type;
    std::vector<std::pair<std::size_t, std::string>> fields{}; ///< Column numbers and names.
    /// For the engine's kernels: a vector is a u32x4 of bits or, if wider, a u32 that says where it
    /// starts.
    bool raw_vectors = false;
    bool prefetches = false; ///< The struct then has the `place` of its record too.
    bool seeks = false;      ///< Whether an as-of table is to be searched in every direction.
};

/// The parameters for a key and a value, after `db`.
std::vector<std::string> find_parameters(const TableData& table);

/// Writes the struct and, for a table that is not a grid:
///
///     PREFIX_row_count(db)
///     PREFIX_read(db, u32 number, bool found)
///     PREFIX_find(db, key..., value, bool found, bool above)     unless it is a row table
///     PREFIX_seek(db, key..., value, bool found, i32 lean,       if the shape seeks; see
///                 bool looks_back, bool looks_ahead, bool exact)  kernels/accessors/asof.cl
///     PREFIX_prefetch_index(db, key..., value)                   if the shape prefetches
///     PREFIX_prefetch_values(db, u32 place)
///
/// If `found` is false already, so is the answer's. `above` says that the value sought lies just
/// above the one given. A key table has neither.
void write_row_accessors(SourceWriter& out, const TableLayout& layout, const std::string& prefix,
                         const RowShape& shape);

} // namespace texeldb::detail
