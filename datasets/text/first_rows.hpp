#pragma once

#include "text/cells.hpp"

namespace texeldb::datasets {

/// A row near the top of a table, and some of those below it. All are trimmed, and of one width.
class TopRow {
public:
    enum class Answer : std::uint8_t { no, yes, unsure };

    TopRow(Names cells, std::vector<Names> below);

    [[nodiscard]] const Names& cells() const { return cells_; }
    [[nodiscard]] bool is_above_values(std::size_t column) const;
    /// In how many columns of values it has other text.
    [[nodiscard]] std::size_t labels_above_values() const;
    /// ,0,1 is what pandas writes above columns that have no names.
    [[nodiscard]] bool numbers_the_columns() const;
    /// 0,1 may be that too, from a frame without its index, if a column below has only fractions.
    [[nodiscard]] bool may_number_the_columns() const;

    /// For a table's first row.
    [[nodiscard]] Answer is_header() const;
    /// For the row below a header.
    [[nodiscard]] Answer gives_units() const;

private:
    [[nodiscard]] Answer words_are_header() const;
    [[nodiscard]] Answer values_are_header() const;
    [[nodiscard]] std::optional<Answer> periods_are_header() const;
    [[nodiscard]] bool counts_from(std::size_t column, double start) const;
    [[nodiscard]] bool runs_one_way_from(std::size_t column) const;
    [[nodiscard]] bool has_plain_name() const;
    [[nodiscard]] bool has_placeholder() const;
    [[nodiscard]] bool recurs_below(std::size_t column) const;
    [[nodiscard]] bool is_code_like_those_below(std::size_t column) const;
    [[nodiscard]] std::size_t count_below(std::size_t column, bool (*is)(std::string_view)) const;

    Names cells_;
    std::vector<Names> below_;
    std::vector<CellTally> columns_;
};

/// "m" for "(m)" and "[m]"; any other text as it is.
std::string_view without_brackets(std::string_view cell);

} // namespace texeldb::datasets
