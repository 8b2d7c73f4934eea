#include "text/heading.hpp"

#include "common/names.hpp"
#include "text/commented_names.hpp"
#include "text/first_rows.hpp"
#include "text/row_choices.hpp"

#include <set>

namespace texeldb::datasets {
namespace {

using Answer = TopRow::Answer;

Names trimmed_cells(const SampleRow& row, std::size_t width) {
    Names cells(width);
    for (std::size_t i = 0; i < std::min(width, row.cells.size()); ++i) {
        cells[i] = trimmed(row.cells[i]);
    }
    return cells;
}

bool are_distinct_labels(const Names& cells) {
    return std::ranges::all_of(cells, is_label) &&
           std::set(cells.begin(), cells.end()).size() == cells.size();
}

bool has_values(const SampleRow& row) { return std::ranges::any_of(row.cells, is_value); }

/// Whether two rows have numbers in the same place, as rows of a table do and notes seldom do.
bool are_alike(const SampleRow& row, const SampleRow& next) {
    const std::string_view first = trimmed(row.cells[0]);
    if (row.used() != next.used() || next.is_comment || first.ends_with(':') ||
        first.ends_with('=')) {
        return false;
    }
    CellTally pair;
    for (std::size_t i = 0; i < row.used() && pair.numbers < 2; ++i) {
        pair = {};
        pair.add(row.cells[i]);
        pair.add(next.cells[i]);
    }
    return pair.numbers == 2;
}

/// Two or more cells, and neither a sentence nor a detail such as "Station:,Oslo".
bool may_be_of_table(const SampleRow& row) {
    return !row.is_comment && row.used() > 1 && !row.cells[1].starts_with(' ') &&
           row.cells[0].find_first_of(":=") == std::string::npos;
}

class HeadingFinder {
public:
    HeadingFinder(std::vector<SampleRow> rows, char separator, const ReadOptions& options,
                  const Expectations& expected)
        : rows_(std::move(rows)), separator_(separator), options_(options), expected_(expected),
          keeps_headers_(RowChoices(options).keeps(RowKind::headers)) {}

    Heading find() {
        measure_width();
        std::size_t first = 0;
        while (first < rows_.size() && !fits(rows_[first])) {
            ++first;
        }
        heading_.first_data = first;
        if (first == rows_.size()) {
            return heading_;
        }
        first = after_details(after_padded_titles(first));
        const bool has_header = is_header(first);
        check_titles(first, has_header);
        heading_.first_data = first;
        if (has_header) {
            take_header(first);
        } else if (first > 0 && !options_.no_header) {
            heading_.names =
                commented_names(std::span(rows_).first(first), heading_.width,
                                options_.names.empty() ? expected_.parameters : Names{});
        }
        while (!has_header && heading_.first_data > 0 &&
               may_be_row(rows_[heading_.first_data - 1])) {
            --heading_.first_data;
        }
        return heading_;
    }

private:
    void measure_width() {
        const std::size_t usual = usual_width(rows_);
        std::size_t used = std::min(usual, std::max<std::size_t>(expected_.text_columns.size(), 1));
        for (SampleRow& row : rows_) {
            if (row.cells.size() > usual && !has_values(row)) {
                row.cells = join_brackets(row.cells, separator_);
            }
            if (!row.is_comment && row.used() <= usual) {
                used = std::max(used, row.used());
            }
        }
        heading_.width = used;
        const auto first = std::ranges::find_if(rows_, [](auto& row) { return !row.is_comment; });
        if (options_.matrix && first != rows_.end() && first->used() + 1 == used &&
            is_value(first->cells[0])) {
            first->cells.insert(first->cells.begin(), ""); // The corner was left out.
        }
    }

    [[nodiscard]] bool fits(const SampleRow& row) const {
        return !row.is_comment && row.cells.size() >= heading_.width &&
               row.used() <= heading_.width;
    }

    [[nodiscard]] bool gap_after(std::size_t index) const {
        return index + 1 < rows_.size() && rows_[index + 1].line > rows_[index].line + 1;
    }

    [[nodiscard]] bool names_a_column(std::size_t index) const {
        const Names cells = trimmed_cells(rows_[index], heading_.width);
        return std::ranges::any_of(expected_.names, [&](const std::string& name) {
            return find_name(cells, name).has_value();
        });
    }

    /// A comment above data, such as "# 5 bolt,3", that is to be judged as one among data is.
    [[nodiscard]] bool may_be_row(const SampleRow& row) const {
        return row.is_comment && row.cells.size() == heading_.width &&
               std::any_of(row.cells.begin() + 1, row.cells.end(), is_value);
    }

    [[nodiscard]] TopRow top_row(std::size_t index) const {
        std::vector<Names> below;
        for (std::size_t i = index + 1; i < std::min(rows_.size(), index + 50); ++i) {
            if (fits(rows_[i])) {
                below.push_back(trimmed_cells(rows_[i], heading_.width));
            }
        }
        return {trimmed_cells(rows_[index], heading_.width), std::move(below)};
    }

    [[nodiscard]] bool has_missing(const SampleRow& row) const {
        return std::ranges::any_of(row.cells, [&](const std::string& cell) {
            return contains(options_.missing, trimmed(cell));
        });
    }

    /// A spreadsheet pads titles and notes to the table's width, and they end in empty cells.
    [[nodiscard]] std::size_t after_padded_titles(std::size_t first) const {
        if (options_.no_header || (options_.header && (!options_.skip.empty() || keeps_headers_))) {
            return first;
        }
        std::size_t index = first;
        while (index < rows_.size() &&
               (!fits(rows_[index]) ||
                (rows_[index].used() < heading_.width && is_label(rows_[index].cells[0])))) {
            ++index;
        }
        if (index == first || index == rows_.size() ||
            (names_a_column(first) && rows_[first].used() > 1)) {
            return first;
        }
        const bool full = are_distinct_labels(trimmed_cells(rows_[index], heading_.width));
        const bool heads =
            names_a_column(index) || options_.matrix ||
            (full && (top_row(index).labels_above_values() > 0 || gap_after(index - 1)));
        const bool lone_title = index == first + 1 && rows_[first].used() == 1 &&
                                gap_after(first) && !names_a_column(first);
        return heads || lone_title ? index : first;
    }

    /// Details such as "Exported,2024-01-31" may be as wide as the table, with a gap below them.
    [[nodiscard]] std::size_t after_details(std::size_t first) const {
        if (options_.header || options_.no_header || options_.matrix || names_a_column(first)) {
            return first;
        }
        for (std::size_t index = first + 1; index < std::min(rows_.size(), first + 10); ++index) {
            if (!gap_after(index - 1) || !fits(rows_[index])) {
                continue;
            }
            const TopRow row = top_row(index);
            if (!are_distinct_labels(row.cells()) || row.labels_above_values() == 0 ||
                row.gives_units() == Answer::yes || rows_[index].cells == rows_[first].cells) {
                continue;
            }
            if (names_a_column(index)) {
                return index;
            }
            fail(ErrorKind::data,
                 "line {} looks like a header; give --skip {} if the table starts there, or "
                 "--header or --no-header if it starts on line {}",
                 rows_[index].line, rows_[index].line - 1, rows_[first].line);
        }
        return first;
    }

    [[nodiscard]] bool is_header(std::size_t index) const {
        if (options_.header || options_.no_header || options_.matrix || options_.unit_row) {
            return !options_.no_header;
        }
        // What --names gives may also be a cell of the first row.
        if (names_a_column(index) && (options_.names.empty() || !has_values(rows_[index]))) {
            return true;
        }
        if (!expected_.is_queries) {
            return heads_table(index);
        }
        const bool has_index = heading_.width > expected_.text_columns.size();
        const TopRow top = top_row(index);
        if ((has_index && top.numbers_the_columns()) || heads_queries(rows_[index])) {
            return true;
        }
        if (top.may_number_the_columns() || may_name_keys(index)) {
            refuse_first_row(rows_[index]);
        }
        return false;
    }

    /// "country" above "FR".
    [[nodiscard]] bool may_name_keys(std::size_t index) const {
        bool all = index + 1 < rows_.size() && heading_.width == expected_.text_columns.size();
        for (std::size_t i = 0; all && i < heading_.width; ++i) {
            all = expected_.text_columns[i] && expected_.is_unlike_keys(i, rows_[index].cells[i]);
        }
        return all;
    }

    [[noreturn]] void refuse_first_row(const SampleRow& row) const {
        fail(ErrorKind::data,
             "line {}: cannot tell whether {} is a header{} or data; give --header or --no-header",
             row.line, excerpt(join(row.cells)),
             options_.names.empty() ? "" : " for --names to replace,");
    }

    [[nodiscard]] bool heads_queries(const SampleRow& row) const {
        bool misfit = false;
        for (std::size_t i = 0; i < heading_.width; ++i) {
            const bool is_text = i < expected_.text_columns.size() && expected_.text_columns[i];
            std::string_view cell = row.cells[i];
            const std::string_view word = take_word(cell);
            if (is_value(word) || is_value(row.cells[i])) {
                return false;
            }
            const bool is_word =
                is_label(word) && !is_digit(word[0]) && !contains(options_.missing, word);
            misfit = misfit || (is_text ? expected_.names_text_column(i, row.cells[i]) : is_word);
        }
        return misfit;
    }

    [[nodiscard]] bool heads_table(std::size_t index) const {
        const SampleRow& row = rows_[index];
        const TopRow top = top_row(index);
        const Answer answer = has_missing(row) ? Answer::no : top.is_header();
        const bool has_only_words = !has_values(row) && top.labels_above_values() == 0;
        if (answer == Answer::unsure ||
            (answer == Answer::yes && has_only_words && !options_.names.empty())) {
            refuse_first_row(row);
        }
        return answer == Answer::yes;
    }

    /// Whether a row above the table belongs to another table, and is no title or note.
    [[nodiscard]] bool is_of_other_table(std::size_t index, std::size_t first) const {
        const SampleRow& row = rows_[index];
        const Names cells = trimmed_cells(row, row.used());
        if (cells.size() > 1 && std::ranges::all_of(cells, is_value)) {
            return true;
        }
        const Names names = trimmed_cells(rows_[first], heading_.width);
        const auto shared =
            static_cast<std::size_t>(std::ranges::count_if(cells, [&](const std::string& cell) {
                return !cell.empty() && contains(names, cell);
            }));
        const SampleRow& next = rows_[index + 1];
        const bool heads_next = 2 * shared > cells.size() && next.used() == cells.size();
        const bool are_rows = separator_ != ' ' && !names_a_column(first) && !options_.matrix &&
                              next.used() == cells.size() && next.line == row.line + 1 &&
                              may_be_of_table(row) && may_be_of_table(next);
        return index + 1 < first && (heads_next || are_rows || are_alike(row, next));
    }

    /// What does not fit the table may be passed over only if it cannot be data or a header.
    void check_titles(std::size_t first, bool has_header) {
        const TopRow top = top_row(first);
        const bool surely_header = has_header && (options_.matrix || names_a_column(first) ||
                                                  top.labels_above_values() > 0);
        const bool is_apart = first > 0 && gap_after(first - 1);
        const bool word_is_no_row = has_header || top.is_above_values(0);
        std::size_t titles = 0;
        for (std::size_t index = 0; index < first; ++index) {
            const SampleRow& row = rows_[index];
            if (row.is_comment || row.cells[0].starts_with('#')) {
                continue;
            }
            ++titles;
            if (has_header && is_of_other_table(index, first)) {
                fail(ErrorKind::data,
                     "line {0} starts rows of data, but line {1} looks like a header; split the "
                     "file if it holds two tables, or give --skip {2} to read from line {1} on",
                     row.line, rows_[first].line, rows_[first].line - 1);
            }
            const bool replaced = !options_.names.empty() || options_.no_header;
            const bool is_title =
                !has_values(row) && (replaced || is_apart || (row.used() == 1 && word_is_no_row));
            if (!surely_header && !is_title) {
                fail(ErrorKind::data,
                     "line {} has {} but line {} has {}; mend it, or give --skip {} if it is not "
                     "part of the table",
                     row.line, counted(row.cells.size(), "cell"), rows_[first].line, heading_.width,
                     row.line);
            }
        }
        if (titles > 0) {
            heading_.notes.push_back(fmt::format("passed over {} above line {}",
                                                 counted(titles, "line"), rows_[first].line));
        }
    }

    void take_header(std::size_t index) {
        heading_.header_line = rows_[index].line;
        heading_.names = trimmed_cells(rows_[index], heading_.width);
        std::string& first_name = heading_.names[0];
        if (first_name.size() > 1 && first_name[0] == '#' && is_letter(first_name[1])) {
            first_name.erase(0, 1);
        }
        heading_.first_data = index + 1;
        if (options_.unit_row && index + 1 < rows_.size()) {
            take_units(index + 1);
        } else if (index + 2 < rows_.size() && fits(rows_[index + 1]) && !options_.matrix &&
                   !options_.header && !keeps_headers_ && !has_missing(rows_[index + 1])) {
            take_second_header(index + 1);
        }
    }

    /// Units below the names, or names below the titles of groups of columns.
    void take_second_header(std::size_t index) {
        const TopRow row = top_row(index);
        const std::uint64_t line = rows_[index].line;
        const Answer gives_units = row.cells() == heading_.names ? Answer::no : row.gives_units();
        const bool has_the_names = names_a_column(index) && !names_a_column(index - 1);
        const bool is_below_groups =
            gives_units == Answer::unsure && row.labels_above_values() > 1 &&
            !names_a_column(index - 1) &&
            !are_distinct_labels({heading_.names.begin() + 1, heading_.names.end()});
        if (are_distinct_labels(row.cells()) && (has_the_names || is_below_groups)) {
            heading_.notes.push_back(fmt::format("passed over line {}", heading_.header_line));
            heading_.header_line = line;
            heading_.names = row.cells();
            heading_.first_data = index + 1;
        } else if (gives_units == Answer::yes) {
            take_units(index);
        } else if (gives_units == Answer::unsure &&
                   (!expected_.is_queries || row.labels_above_values() == 0)) {
            // In a query file, such a row's labels are refused later, as cells.
            fail(ErrorKind::data,
                 "lines {} and {} both look like a header; give --skip {} if the second names the "
                 "columns, --unit-row if it holds units, or --header if it is data",
                 heading_.header_line, line, line - 1);
        }
    }

    void take_units(std::size_t index) {
        for (const std::string& cell : trimmed_cells(rows_[index], heading_.width)) {
            heading_.units.emplace_back(without_brackets(cell));
        }
        heading_.notes.push_back(fmt::format("line {} gives the units", rows_[index].line));
        heading_.first_data = index + 1;
    }

    std::vector<SampleRow> rows_;
    char separator_;
    const ReadOptions& options_;
    const Expectations& expected_;
    bool keeps_headers_;
    Heading heading_;
};

} // namespace

Heading find_heading(std::vector<SampleRow> rows, char separator, const ReadOptions& options,
                     const Expectations& expected) {
    if (options.header && options.no_header) {
        fail(ErrorKind::usage, "give --header or --no-header, not both");
    }
    if (options.unit_row && (options.no_header || options.matrix)) {
        fail(ErrorKind::usage, "--unit-row is for a row below the names of the columns");
    }
    return HeadingFinder(std::move(rows), separator, options, expected).find();
}

} // namespace texeldb::datasets
