#pragma once

#include "accessors/names.hpp"

namespace texeldb::detail {

inline TableNames marked_as_users(const TableNames& names) {
    return with_prefixes(names, "@", "@");
}

/// A header must leave the dialect's short words to its user. So each word that the prelude defines
/// gets the engine's prefix, as in `texeldb_u32`, unless an `@` marks it as a user's. The marks go.
std::string with_reserved_words(std::string_view text, std::string_view prelude);

/// Puts `prefix` before each of the engine's names in the text, but for those in `shared`.
std::string with_prefix(std::string_view text, const std::string& prefix, std::string_view shared);

/// The header's text, between lines that set aside any macro that has one of its names and lines
/// that bring each back. So `-Dwidth=8` neither changes the header nor is lost to the code after
/// it.
std::string shielded_from_macros(const std::string& text, const std::vector<TableNames>& tables);

} // namespace texeldb::detail
