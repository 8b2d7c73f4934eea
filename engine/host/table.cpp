#include "host/table.hpp"

namespace texeldb::detail {

HostTable::HostTable(const Table& table) : texels(std::make_unique<HostTexels>(table)) {
    if (table.kind() == TableKind::grid) {
        grid = make_host_grid(*texels);
    } else {
        rows = std::make_unique<HostRows>(*texels);
    }
}

} // namespace texeldb::detail
