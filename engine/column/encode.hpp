#pragma once

#include <texeldb/column.hpp>

namespace texeldb::detail {

/// Whether the column is strings that are not yet codes of `dictionary`.
inline bool needs_encoding(const ColumnView& column, const Dictionary& dictionary) {
    return column.holds_text() ||
           (column.dictionary() != nullptr && column.dictionary() != &dictionary);
}

/// Strings as codes of `dictionary`, or `Dictionary::absent`, on all cores.
Column encode_strings(const ColumnView& strings,
                      const std::shared_ptr<const Dictionary>& dictionary);

} // namespace texeldb::detail
