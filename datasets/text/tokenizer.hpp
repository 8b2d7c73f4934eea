#pragma once

#include "common/base.hpp"

#include <array>
#include <deque>

namespace texeldb::datasets {

struct Dialect {
    static constexpr char no_separator = '\n';

    char separator = ','; ///< A space stands for any run of blanks.
    bool padded = false;  ///< Blanks around a cell are not part of it.
    bool quotes = true;   ///< They enclose cells.
    bool comments = true; ///< A line may be one.
    bool defused = false; ///< An apostrophe before a formula is not part of it.
    /// Each row is one line: inside quotes, `\n` and `\r` are line breaks, and `\\` is a backslash.
    bool is_sheet = false;
};

/// One row of cells, which point into the text or into the record itself.
struct TextRecord {
    std::vector<std::string_view> cells;
    std::size_t bytes = 0; ///< With its line end.
    std::size_t lines = 0; ///< More than one where a cell holds line breaks.
    bool has_quotes = false;
    std::deque<std::string> unescaped;

    /// Whether nothing is written in it but separators and blanks.
    [[nodiscard]] bool is_empty() const;
};

std::size_t count_line_breaks(std::string_view text);
/// The first line of `text`, which is removed from it together with its line end.
std::string_view take_line(std::string_view& text);

/// Whether the line starts as a comment does, unlike "#ff0000,red".
constexpr bool starts_comment(std::string_view line) {
    if (!take(line, "#")) {
        return line.starts_with("```");
    }
    return line.empty() || line[0] == ' ' || line[0] == '#' || line[0] == '\r' || line[0] == '\n';
}

/// Splits delimited text as RFC 4180 does, with any of the three line ends.
class Tokenizer {
public:
    enum class Split : std::uint8_t { record, needs_more, open_quote };

    explicit Tokenizer(Dialect dialect = {});

    /// Reads the record that `text` starts with. `last` says that no more text follows.
    Split split(std::string_view text, bool last, TextRecord& record) const;

private:
    Split split_cells(std::string_view text, bool last, bool quotes, TextRecord& record) const;
    Split split_comment(std::string_view text, bool last, TextRecord& record) const;
    const char* plain_cell(const char* at, const char* end, TextRecord& record) const;
    const char* quoted_cell(const char* at, const char* end, TextRecord& record) const;
    const char* skip_padding(const char* at, const char* end) const;
    [[nodiscard]] bool ends_cell(char c) const { return ends_[static_cast<unsigned char>(c)]; }

    Dialect dialect_;
    std::array<bool, 256> ends_{};
};

} // namespace texeldb::datasets
