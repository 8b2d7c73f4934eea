#pragma once

#include "text/cells.hpp"

#include <set>

namespace texeldb::datasets {

/// Tells rows of totals from data. A word alone proves little, as Total is also a company, so
/// between the first and last rows it goes by whether the row's numbers add up those of others.
class TotalsFinder {
public:
    TotalsFinder(std::vector<CellTally> columns, DecimalMark mark);

    /// For each of the file's first rows, in turn.
    void add(RowCells cells, std::uint64_t line);
    /// After the last of those, which may be the file's last.
    void finish(bool is_whole);

    [[nodiscard]] bool found_any() const { return !found_.empty(); }
    [[nodiscard]] bool was_added(std::uint64_t line) const { return line <= latest_line_; }
    [[nodiscard]] bool saw_the_end() const { return saw_the_end_; }
    [[nodiscard]] bool was_found(std::uint64_t line) const { return found_.contains(line); }
    /// For a row that was not added, whose sums cannot be checked. The last is the last with
    /// numbers.
    [[nodiscard]] bool may_be_total(RowCells cells, bool is_last) const;

private:
    /// How plainly a row's label speaks of totals, from least to most.
    enum class Word : std::uint8_t { unknown, blank, average, phrase, bare, sure };

    struct Label {
        Word word = Word::unknown;
        std::size_t column = 0;
        std::string text{};
        bool leads = false; ///< No text stands before it.
    };

    /// For each column; NaN where there is no number.
    using Values = std::vector<double>;

    struct Sums {
        Values columns{};
        std::size_t rows = 0;

        void add(const Values& values);
        [[nodiscard]] Sums minus(const Sums& other) const;
    };

    struct Suspect {
        Label label{};
        std::uint64_t line = 0;
        Values values{};
        std::vector<bool> counts_on{}; ///< Where its value continues a count such as 1, 2, 3.
        Sums above{};                  ///< Of the rows that are no suspects.
        Sums all_above{};
        bool looks_it = false;
        bool looks_it_if_last = false;
        bool is_first = false;
        bool is_last = false;
    };

    static Word word_of(std::string_view cell);
    [[nodiscard]] Label find_label(RowCells cells) const;
    [[nodiscard]] Values values_of(RowCells cells) const;
    [[nodiscard]] bool looks_like_totals(RowCells cells, const Label& label, bool is_last) const;
    [[nodiscard]] Suspect suspect(Label label, Values values, std::uint64_t line) const;
    [[nodiscard]] bool adds_up(std::size_t index, bool leniently) const;
    static bool matches(const Suspect& row, const Sums& run, bool leniently);
    [[nodiscard]] bool dwarfs_first_rows(RowCells cells) const;
    void convict(bool leniently);

    std::vector<CellTally> columns_;
    DecimalMark mark_;

    Sums plain_;
    Sums all_;
    std::array<Values, 3> latest_; ///< The latest first.
    std::string latest_label_;
    std::uint64_t latest_line_ = 0;
    std::uint64_t latest_numbers_line_ = 0;
    bool saw_the_end_ = false;
    std::vector<Suspect> suspects_;
    std::set<std::uint64_t> found_;
    std::set<std::string> labels_; ///< Of those that were found.
};

} // namespace texeldb::datasets
