#pragma once

#include "queries/source.hpp"
#include "text/text_file.hpp"

namespace texeldb::datasets {

/// The rows of a text file of queries, a block at a time. So that results line up with queries, a
/// row of bare separators counts, and so does a blank line in a file of one column, unless only
/// blank lines follow it.
class TextRows {
public:
    explicit TextRows(TextFile& file) : file_(file), empty_row_(file.heading().width) {}

    /// Calls `take(cells, line)` for up to `most` rows, and returns how many; 0 at the end.
    template <class Take>
    std::size_t read_block(std::size_t most, const Take& take) {
        const std::size_t overhead = empty_row_.size() * sizeof(std::string_view);
        std::size_t rows = 0;
        for (std::size_t bytes = 0; (rows == 0 || rows < most) && bytes < block_bytes && hold();
             ++rows) {
            if (blank_lines_ > 0) {
                ++empty_rows_;
                take(empty_row_, file_.line() - blank_lines_--);
            } else {
                const bool is_empty = held_->is_empty();
                empty_rows_ += is_empty ? 1 : 0;
                const bool is_padding = is_empty && empty_row_.size() > 1;
                padding_line_ = !is_padding ? 0 : padding_line_ == 0 ? file_.line() : padding_line_;
                take(is_empty ? empty_row_ : held_->cells, file_.line());
                bytes += held_->bytes + overhead;
                held_ = nullptr;
            }
        }
        return rows;
    }

    void rewind();
    /// Among those read so far.
    [[nodiscard]] std::size_t empty_rows() const { return empty_rows_; }
    /// Where the rows of bare separators start that end those read so far; 0 if there are none.
    [[nodiscard]] std::uint64_t padding_line() const { return padding_line_; }

private:
    /// Reads on to the next row that is not a blank line. False at the end.
    bool hold();

    TextFile& file_;
    std::vector<std::string_view> empty_row_;
    const TextRecord* held_ = nullptr; ///< Read, and perhaps waiting behind blank lines.
    std::uint64_t blank_lines_ = 0;
    std::size_t empty_rows_ = 0;
    std::uint64_t padding_line_ = 0;
};

} // namespace texeldb::datasets
