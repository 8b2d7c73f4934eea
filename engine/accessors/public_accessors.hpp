#pragma once

#include "accessors/names.hpp"
#include "accessors/source.hpp"
#include "layout/layout.hpp"

namespace texeldb::detail {

/// Table `number`'s thin wrappers, with the user's names, around what batch kernels call.
void write_public_accessors(SourceWriter& out, const TableLayout& layout, const TableNames& names,
                            std::size_t number, bool fp64);

} // namespace texeldb::detail
