#include "pack/pack_data.hpp"

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace texeldb::detail {

std::size_t PackData::table_index(std::string_view name) const {
    return index_of_name(name, transformed(tables, &Table::name), "table");
}

void PackData::add(Table table) {
    if (std::ranges::count(tables, table.name(), &Table::name) != 0) {
        fail(ErrorKind::data, "the pack already has a table '{}'; give the new one another name",
             table.name());
    }
    if (tables.size() == limits::tables) {
        fail(ErrorKind::data, "a pack holds at most {} tables", limits::tables);
    }
    tables.push_back(std::move(table));
}

} // namespace texeldb::detail
