#pragma once

#include "base/os.hpp"
#include "table/table_data.hpp"

#include <texeldb/pack.hpp>

namespace texeldb::detail {

struct PackData {
    std::vector<Table> tables{};
    std::shared_ptr<const Dictionary> dictionary = std::make_shared<Dictionary>();
    std::optional<PackFile> file{};
    Lazy<std::uint64_t> dictionary_checksum{};

    [[nodiscard]] std::size_t table_index(std::string_view name) const;
    /// Refuses a name that is taken.
    void add(Table table);
};

} // namespace texeldb::detail
