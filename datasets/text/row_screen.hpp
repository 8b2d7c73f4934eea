#pragma once

#include "text/heading.hpp"
#include "text/row_choices.hpp"
#include "text/totals.hpp"

#include <bitset>

namespace texeldb::datasets {

/// A record below the heading, with as many cells as the table is wide if it can have.
struct ScreenedRow {
    const TextRecord& record;
    std::string_view text; ///< As it stands in the file.
    std::uint64_t line = 0;
    bool is_last = false; ///< Or the last with numbers.
};

/// Tells data from what else may stand among it: comments, totals, another header, or rows that
/// a stray quote has run together. What could be either is an error that names the flags.
class RowScreen {
public:
    /// `sample` is the first rows below the heading that are of its width.
    RowScreen(const Heading& heading, const std::vector<SampleRow>& sample, Dialect dialect,
              const ReadOptions& options, bool is_queries);

    /// Shows it the file's first rows, before it judges any.
    void preview(const ScreenedRow& row);
    void end_preview(bool is_whole);

    /// A quick test that most rows pass. One that does not may still be data.
    [[nodiscard]] bool is_plainly_data(const TextRecord& record) const {
        const auto& cells = record.cells;
        return cells.size() == columns_.size() && record.lines == 1 && !has_totals_ &&
               !telltales_[first_bytes(cells[0])] &&
               (!probe_ || (first_bytes(cells[*probe_]) >> 8) < 'A');
    }
    /// What it passes over, it tells in `notes`, once for each kind.
    bool is_data(const ScreenedRow& row, Notes& notes);
    void require_no_stray_quote(const ScreenedRow& row) const;

private:
    static constexpr std::size_t first_bytes(std::string_view cell) {
        const auto byte = [&](std::size_t i) -> std::size_t {
            return i < cell.size() ? static_cast<unsigned char>(cell[i]) : 0;
        };
        return byte(0) << 8 | byte(1);
    }

    void list_telltales(bool starts_with_digits);
    [[nodiscard]] bool is_word(std::string_view cell) const;
    [[nodiscard]] std::size_t words_among_values(RowCells cells, std::size_t first = 0) const;
    [[nodiscard]] bool is_comment(const ScreenedRow& row) const;
    [[nodiscard]] bool repeats_header(RowCells cells) const;
    [[nodiscard]] bool is_header(const ScreenedRow& row) const;
    [[nodiscard]] bool is_total(const ScreenedRow& row) const;
    [[nodiscard]] bool has_value_in_place(RowCells piece, std::size_t first) const;
    [[nodiscard]] bool swallows_rows(std::string_view cell, std::size_t column) const;
    [[noreturn]] void refuse_width(const ScreenedRow& row) const;

    Names names_; ///< In lower case.
    Dialect dialect_;
    RowChoices choices_;
    Names missing_;
    bool is_queries_;
    bool trusts_quotes_;
    std::uint64_t first_line_;
    bool has_hash_rows_; ///< Such as #ff0000.
    std::vector<CellTally> columns_;
    TotalsFinder totals_;
    bool has_totals_ = false;
    std::bitset<1U << 16> telltales_;  ///< How the first cell of a row that is no data starts.
    std::optional<std::size_t> probe_; ///< A column of numbers, where a header would have a word.
    std::array<bool, 4> noted_{};
};

} // namespace texeldb::datasets
