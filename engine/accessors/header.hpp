#pragma once

#include "layout/layout.hpp"

namespace texeldb::detail {

/// The text that users' kernels include as "texeldb.cl".
struct Header {
    std::string text;
    /// An empty kernel in it, named by a hash of the tables and their layout. It is how `bind`
    /// knows which header a program was built from.
    std::string marker_kernel;
};

inline constexpr std::string_view marker_prefix = "texeldb_header_";

/// `storage_source` defines `TEXELDB` and the fetch functions, in the prelude's language.
Header make_header(const std::vector<TableLayout>& layouts, const std::string& storage_source,
                   bool fp64, std::string_view prelude = "prelude/opencl.cl");

} // namespace texeldb::detail
