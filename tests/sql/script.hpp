#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace texeldb::test {

/// A directive of a script with the lines below it. README.md has the format.
struct Block {
    int line = 0;
    std::string directive{};
    std::vector<std::string> words{};    ///< The rest of its first line.
    std::string body{};                  ///< CSV or a statement.
    std::vector<std::string> expected{}; ///< The lines below "----".
};

std::vector<Block> read_script(const std::filesystem::path& file);

/// Whether they are the same, but for numbers near to those that `expected` marks with "~".
bool line_matches(const std::string& actual, const std::string& expected);

/// What the caret in an error message points at, up to the end of that line.
std::string text_at_caret(const std::string& message);

} // namespace texeldb::test
