#pragma once

#include "base/text.hpp"

#include <algorithm>

namespace texeldb::detail {

/// The first of a result's columns with that name; otherwise an error that lists them.
template <class AnyColumn, class NameOf>
const AnyColumn& column_named(const std::vector<AnyColumn>& columns, std::string_view name,
                              NameOf name_of) {
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), name_of);
    return columns[index_of_name(name, names, "result column")];
}

} // namespace texeldb::detail
