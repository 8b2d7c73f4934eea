#pragma once

#include "layout/layout.hpp"

#include <texeldb/accessors.hpp>

namespace texeldb::detail {

/// The text that users' kernels include as "texeldb.cl".
struct Header {
    std::string text;
    /// An empty kernel in it, named by a hash of the tables and their layout. It is how `bind`
    /// knows which header a program was built from.
    std::string marker_kernel;
};

inline constexpr std::string_view marker_prefix = "texeldb_header_";

/// For an open database. `storage_source` defines `TEXELDB` and the fetch functions.
Header make_header(const std::vector<TableLayout>& layouts, const std::string& storage_source,
                   bool fp64);

/// For texels that the application keeps itself.
std::string make_standalone_header(const std::vector<TableLayout>& layouts, Language language,
                                   const std::string& prefix);

} // namespace texeldb::detail
