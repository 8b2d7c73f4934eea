#pragma once

#include "text/tokenizer.hpp"

namespace texeldb::datasets {

/// A row from the start of a file, kept to learn how the file is written.
struct SampleRow {
    Names cells;
    std::size_t offset = 0; ///< In the sample's text.
    std::uint64_t line = 0;
    bool is_comment = false; ///< It starts with "# "; its cells are those of what follows that.
    bool has_quotes = false;

    /// Its cells, up to the last that is not blank.
    [[nodiscard]] std::size_t used() const;
};

/// The start of a file's text.
struct TextSample {
    std::string_view text;
    bool is_whole = false;
    std::uint64_t first_line = 1;

    /// The first rows, without the empty ones.
    [[nodiscard]] std::vector<SampleRow> rows(Dialect dialect) const;
};

/// Puts "torque (Nm" and " input)" back together.
Names join_brackets(const Names& cells, char separator);

/// The number of cells that most of the rows have, comments aside; 0 if there are none.
std::size_t usual_width(const std::vector<SampleRow>& rows);

char parse_separator(std::string_view option);
std::string separator_name(char separator);

/// The separator that splits the sample most evenly and into the most values; a comma if none
/// does. Spaces are tried only if `spaces_separate`.
char guess_separator(const TextSample& sample, Dialect dialect, bool spaces_separate);
/// Whether a blank follows every separator.
bool is_padded(const std::vector<SampleRow>& rows);

} // namespace texeldb::datasets
