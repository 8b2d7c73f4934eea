#pragma once

#include "host/grid.hpp"
#include "host/rows.hpp"

namespace texeldb::detail {

/// A table laid out in host memory as it would be on a CPU's driver, and the way to read it.
struct HostTable {
    explicit HostTable(const Table& table);

    std::unique_ptr<const HostTexels> texels;
    std::unique_ptr<const HostRows> rows; ///< One of these two is null.
    std::unique_ptr<const HostGrid> grid;
};

} // namespace texeldb::detail
