#pragma once

#include "accessors/names.hpp"
#include "accessors/source.hpp"
#include "layout/layout.hpp"

namespace texeldb::detail {

/// Those that belong to no table: `texeldb_matches`, and those for strings.
void write_pack_accessors(SourceWriter& out, const std::vector<TableLayout>& layouts);

/// Table `number`'s thin wrappers, with the user's names, around what batch kernels call.
void write_public_accessors(SourceWriter& out, const TableLayout& layout, const TableNames& names,
                            std::size_t number, bool fp64);

} // namespace texeldb::detail
