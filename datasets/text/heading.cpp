#include "text/heading.hpp"

#include "common/names.hpp"
#include "text/cells.hpp"

#include <set>

namespace texeldb::datasets {
namespace {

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

bool is_bracketed(std::string_view cell) {
    return (cell.starts_with('(') && cell.ends_with(')')) ||
           (cell.starts_with('[') && cell.ends_with(']'));
}

/// Unlike the "-" and "?" that stand for missing values.
bool may_be_unit(std::string_view cell) {
    return std::ranges::any_of(cell, is_letter) || is_one_of(cell, {"%", "$", "€", "£", "¥", "°"});
}

/// Puts "torque (Nm" and " input)" back together.
Names join_brackets(const Names& cells, char separator) {
    Names joined;
    std::ptrdiff_t depth = 0;
    for (const std::string& cell : cells) {
        const bool is_unit = separator == ' ' && (cell.starts_with('(') || cell.starts_with('['));
        if (depth > 0 || (is_unit && !joined.empty())) {
            joined.back() += separator + cell;
        } else {
            joined.push_back(cell);
        }
        depth += std::ranges::count(cell, '(') + std::ranges::count(cell, '[') -
                 std::ranges::count(cell, ')') - std::ranges::count(cell, ']');
    }
    return joined;
}

class HeadingFinder {
public:
    HeadingFinder(std::vector<SampleRow> rows, char separator, const ReadOptions& options,
                  const Expectations& expected)
        : rows_(std::move(rows)), separator_(separator), options_(options), expected_(expected) {}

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
        first = after_padded_titles(first);
        const bool has_header = is_header(first);
        check_titles(first, has_header);
        heading_.first_data = first;
        if (has_header) {
            take_header(first);
        } else if (first > 0 && !options_.no_header) {
            take_commented_names(rows_[first - 1]);
        }
        return heading_;
    }

private:
    struct Votes {
        std::size_t labels = 0; ///< Columns of values in which the row has other text.
        std::size_t values = 0; ///< Those in which it has a value too.
    };

    void measure_width() {
        const std::size_t usual = usual_width(rows_);
        std::size_t used = std::min(usual, std::max<std::size_t>(expected_.text_columns.size(), 1));
        for (SampleRow& row : rows_) {
            if (row.cells.size() > usual && std::ranges::none_of(row.cells, is_value)) {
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

    [[nodiscard]] Votes votes_on(std::size_t index) const {
        Votes votes;
        const std::size_t end = std::min(rows_.size(), index + 50);
        for (std::size_t column = 0; column < heading_.width; ++column) {
            std::size_t values = 0;
            std::size_t labels = 0;
            for (std::size_t below = index + 1; below < end; ++below) {
                if (fits(rows_[below])) {
                    values += is_value(rows_[below].cells[column]) ? 1 : 0;
                    labels += is_label(rows_[below].cells[column]) ? 1 : 0;
                }
            }
            if (values > 0 && values >= labels) {
                votes.labels += is_label(rows_[index].cells[column]) ? 1 : 0;
                votes.values += is_value(rows_[index].cells[column]) ? 1 : 0;
            }
        }
        return votes;
    }

    /// A spreadsheet pads titles and notes to the table's width, and they end in empty cells.
    [[nodiscard]] std::size_t after_padded_titles(std::size_t first) const {
        if (options_.no_header || (options_.header && !options_.skip.empty())) {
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
        const bool heads = names_a_column(index) || options_.matrix ||
                           (full && (votes_on(index).labels > 0 || gap_after(index - 1)));
        const bool lone_title = index == first + 1 && rows_[first].used() == 1 &&
                                gap_after(first) && !names_a_column(first);
        return heads || lone_title ? index : first;
    }

    [[nodiscard]] bool is_header(std::size_t index) const {
        if (options_.header || options_.no_header || options_.matrix) {
            return !options_.no_header;
        }
        if (names_a_column(index)) {
            return true;
        }
        return expected_.is_queries ? heads_queries(rows_[index]) : heads_table(index);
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
        const auto is_missing = [&](const std::string& cell) {
            return contains(options_.missing, trimmed(cell));
        };
        const Votes votes = votes_on(index);
        if (std::ranges::any_of(row.cells, is_missing)) {
            return false;
        }
        if (votes.labels > 0 || names_years(row)) {
            return true;
        }
        if (std::ranges::any_of(row.cells, is_value)) {
            return false;
        }
        if (!options_.names.empty() && std::ranges::any_of(row.cells, is_label)) {
            fail(ErrorKind::data,
                 "line {}: cannot tell whether {} is a header for --names to replace, or data; "
                 "give --header or --no-header",
                 row.line, excerpt(join(row.cells)));
        }
        return std::ranges::any_of(row.cells, is_label);
    }

    /// country,2019,2020
    [[nodiscard]] bool names_years(const SampleRow& row) const {
        if (heading_.width < 3 || !is_label(row.cells[0])) {
            return false;
        }
        const Number last = parse_number(row.cells[heading_.width - 1]);
        const Number before = parse_number(row.cells[heading_.width - 2]);
        return last.form == Number::Form::integer && last.value > 1900 && last.value <= 2100 &&
               before.value + 1 == last.value;
    }

    /// What does not fit the table may be passed over only if it cannot be data or a header.
    void check_titles(std::size_t first, bool has_header) {
        const bool surely_header =
            has_header && (options_.matrix || names_a_column(first) || votes_on(first).labels > 0);
        std::size_t titles = 0;
        for (std::size_t index = 0; index < first; ++index) {
            const SampleRow& row = rows_[index];
            if (row.is_comment || row.cells[0].starts_with('#')) {
                continue;
            }
            ++titles;
            const bool has_values = std::ranges::any_of(row.cells, is_value);
            const bool replaced = !has_values && (!options_.names.empty() || options_.no_header);
            const bool is_title = !has_values && (row.used() == 1 || gap_after(first - 1));
            if (!surely_header && !is_title && !replaced) {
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
        if (index + 2 < rows_.size() && fits(rows_[index + 1]) && !options_.matrix) {
            take_second_header(index + 1);
        }
    }

    /// Units below the names, or names below the titles of groups of columns.
    void take_second_header(std::size_t index) {
        Names cells = trimmed_cells(rows_[index], heading_.width);
        const Votes votes = votes_on(index);
        const bool bracketed = std::ranges::any_of(cells, is_bracketed);
        const auto is_data = [&](const std::string& cell) {
            return is_value(cell) || contains(options_.missing, cell);
        };
        const bool has_the_names = names_a_column(index) && !names_a_column(index - 1);
        if (std::ranges::any_of(cells, is_data) || options_.header ||
            (votes.labels < (bracketed ? 1 : 2) && !has_the_names)) {
            return;
        }
        const std::uint64_t line = rows_[index].line;
        const bool only_above_values =
            std::ranges::count_if(cells, is_label) == static_cast<std::ptrdiff_t>(votes.labels);
        const bool may_be_units =
            only_above_values && !expected_.is_queries && std::ranges::any_of(cells, may_be_unit);
        if (are_distinct_labels(cells) && (has_the_names || !are_distinct_labels(heading_.names))) {
            heading_.notes.push_back(fmt::format("passed over line {}", heading_.header_line));
            heading_.header_line = line;
            heading_.names = std::move(cells);
            heading_.first_data = index + 1;
        } else if (bracketed ||
                   (may_be_units && (contains(cells, "") || names_a_column(index - 1)))) {
            take_units(index, std::move(cells));
        } else if (may_be_units) {
            fail(ErrorKind::data,
                 "lines {} and {} both look like a header; give --skip {} if the second names the "
                 "columns, --skip {} and --names if it holds units, or --header if it is data",
                 heading_.header_line, line, line - 1, line);
        }
    }

    void take_units(std::size_t index, Names cells) {
        for (std::string& cell : cells) {
            cell = is_bracketed(cell) ? cell.substr(1, cell.size() - 2) : cell;
        }
        heading_.notes.push_back(fmt::format("line {} gives the units", rows_[index].line));
        heading_.units = std::move(cells);
        heading_.first_data = index + 1;
    }

    /// NumPy writes its header as a comment.
    void take_commented_names(const SampleRow& row) {
        const Names cells = trimmed_cells(row, heading_.width);
        if (row.is_comment && row.used() == heading_.width && heading_.width > 1 &&
            are_distinct_labels(cells)) {
            heading_.names = cells;
        }
    }

    std::vector<SampleRow> rows_;
    char separator_;
    const ReadOptions& options_;
    const Expectations& expected_;
    Heading heading_;
};

} // namespace

Heading find_heading(std::vector<SampleRow> rows, char separator, const ReadOptions& options,
                     const Expectations& expected) {
    if (options.header && options.no_header) {
        fail(ErrorKind::usage, "give --header or --no-header, not both");
    }
    return HeadingFinder(std::move(rows), separator, options, expected).find();
}

} // namespace texeldb::datasets
