#pragma once

#include "layout/layout.hpp"

namespace texeldb::detail {

/// Tables laid out in a row of texels. Making one needs no device.
struct Texels {
    Texels(const std::vector<Table>& tables, const LayoutOptions& options)
        : layouts(lay_out(tables, options, row)) {}

    TexelRow row;
    std::vector<TableLayout> layouts; ///< They keep alive the tables, which `row` reads.
};

} // namespace texeldb::detail
