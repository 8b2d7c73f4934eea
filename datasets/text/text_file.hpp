#pragma once

#include "text/decoder.hpp"
#include "text/row_screen.hpp"

namespace texeldb::datasets {

/// The rows of a delimited text file, whatever its encoding, separator and heading.
/// Table files and query files are both read through this.
class TextFile {
public:
    TextFile(Input& input, const ReadOptions& options, const Expectations& expected);

    [[nodiscard]] const Heading& heading() const { return heading_; }
    [[nodiscard]] const RowChoices& choices() const { return choices_; }
    [[nodiscard]] char separator() const { return dialect_.separator; }
    /// From `--names`, the header or the positions.
    [[nodiscard]] const Names& names() const { return names_; }
    /// The first data rows that are of the right width.
    [[nodiscard]] const std::vector<SampleRow>& sample() const { return sample_; }
    /// Such as "comma-separated text, header on line 1".
    [[nodiscard]] std::string describe() const;
    /// Whether it is a sheet, and this column's data has text but no number, time or boolean.
    [[nodiscard]] bool has_only_text_cells(std::size_t column) const;
    /// For a column that is read as numbers. A sheet's own numbers have no decimal mark, so they
    /// cannot settle that of a text cell such as 1,234.
    void require_clear_marks(std::size_t column) const;

    /// The next row of data, with a cell for each column unless it is empty; null after the last.
    /// Valid until the next call. It may add to the heading's notes.
    const TextRecord* next();
    /// Where that row starts.
    [[nodiscard]] std::uint64_t line() const { return line_; }
    /// Back to the first data row.
    void rewind();

private:
    void fill();
    void fill_sample();
    void skip_lines(std::uint64_t count);
    [[nodiscard]] std::string_view rest() const { return std::string_view(text_).substr(at_); }
    [[nodiscard]] TextSample start() const { return {rest(), ended_, next_line_}; }
    void choose_dialect(const ReadOptions& options, const Expectations& expected);
    void choose_names(const ReadOptions& options);
    bool split_next();
    void drop_trailing_cells(TextRecord& record) const;
    [[nodiscard]] bool is_tail(std::string_view text) const;
    [[nodiscard]] bool is_last(const TextRecord& record, std::string_view below) const;
    template <class Visit>
    bool look_ahead(const Visit& visit) const;
    void screen_first_rows(const ReadOptions& options, const Expectations& expected);

    Input& input_;
    std::string encoding_option_;
    RowChoices choices_;
    Decoder decoder_;
    std::string text_;
    std::size_t at_ = 0;
    bool ended_ = false;

    Dialect dialect_;
    Tokenizer tokenizer_;
    Heading heading_;
    Names names_;
    std::vector<SampleRow> sample_;
    std::optional<RowScreen> screen_;
    TextRecord record_;
    std::uint64_t line_ = 0;
    std::uint64_t next_line_ = 1;
    std::uint64_t first_data_line_ = 1;
};

} // namespace texeldb::datasets
