#pragma once

#include <texeldb/table.hpp>

namespace texeldb::cli {

/// A file that a table was exported to.
struct Export {
    std::string file{};
    std::vector<std::string> names{}; ///< Of its columns, in order.
    std::string separator{};          ///< "comma" or "tab"; empty unless it is text.
    bool defused = false;             ///< Some of its text may be behind an apostrophe.
};

/// The shell command that packs `table` from the file again. It leaves nothing to be guessed.
std::string pack_recipe(const Table& table, const Export& exported);

} // namespace texeldb::cli
