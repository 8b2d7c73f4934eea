#pragma once

#include "text/dialect.hpp"

namespace texeldb::datasets {

/// What the caller knows about a text file before it is read.
struct Expectations {
    Names names{}; ///< A row that holds one of these is the header.
    /// For queries: whether each column is text, should the columns go by position.
    std::vector<bool> text_columns{};
    /// Whether a cell above such a column is its name, not a key.
    std::function<bool(std::size_t column, std::string_view cell)> names_text_column{};
    /// Whether it may be, since no key is written like it.
    std::function<bool(std::size_t column, std::string_view cell)> is_unlike_keys{};
    Names parameters{}; ///< For queries that go by name.
    bool is_queries = false;
    bool spaces_separate = true;
};

/// What stands above the data.
struct Heading {
    std::size_t width = 0;
    Names names{}; ///< As written; empty without a header.
    Names units{};
    std::uint64_t header_line = 0; ///< 0 unless a row of the table is the header.
    std::size_t first_data = 0;    ///< Among the sample's rows; may be past their end.
    Notes notes{};
};

/// Tells titles, comments, the header and a row of units from the data.
Heading find_heading(std::vector<SampleRow> rows, char separator, const ReadOptions& options,
                     const Expectations& expected);

} // namespace texeldb::datasets
