#include "text/dialect.hpp"

#include "text/cells.hpp"

#include <map>

namespace texeldb::datasets {
namespace {

constexpr std::size_t sample_rows = 500;

/// In order of preference: the rarer a character is in ordinary text, the more it means.
constexpr std::array<std::string_view, 6> separator_names{"tab",   "semicolon", "bar",
                                                          "comma", "space",     "none"};
constexpr std::string_view named_separators = "\t;|, \n";

std::vector<SampleRow> without_comments(std::vector<SampleRow> rows) {
    std::erase_if(rows, [](const SampleRow& row) { return row.is_comment; });
    return rows;
}

/// Spaces are common in text, so they separate only where that gives a regular table of values.
bool spaces_are_plausible(const std::vector<SampleRow>& rows, std::size_t width) {
    const auto first = std::ranges::find(rows, width, [](auto& row) { return row.cells.size(); });
    const auto has_value = [](const SampleRow& row) {
        return std::ranges::any_of(row.cells, is_value);
    };
    const bool under_one_name = first != rows.begin() && has_value(*first) &&
                                (first - 1)->cells.size() == 1 &&
                                (first - 1)->line + 1 == first->line;
    const std::string last_line = join(rows.back().cells, " ");
    const bool is_one_value = !parse_number(last_line) && is_value(last_line); // A time, or 5 %.
    const bool is_one_name =
        first == rows.begin() && rows.size() > 1 && is_label(first->cells[0]) &&
        std::all_of(first + 1, rows.end(),
                    [](const SampleRow& row) { return row.cells.size() == 1; });
    return std::ranges::any_of(rows, has_value) && !under_one_name && !is_one_value && !is_one_name;
}

/// How much of the rows of that width is values. It counts bytes, not cells, because a split at
/// decimal commas leaves few cells, of which the last is a number: "a;b;c;1" and "5".
double value_share(const std::vector<SampleRow>& rows, std::size_t width) {
    std::size_t all = 0;
    std::size_t in_values = 0;
    for (const SampleRow& row : rows) {
        if (row.cells.size() == width) {
            for (const std::string& cell : row.cells) {
                all += cell.size() + 1;
                in_values += is_value(cell) ? cell.size() + 1 : 0;
            }
        }
    }
    return static_cast<double>(in_values) / static_cast<double>(all);
}

double score(const TextSample& sample, Dialect dialect) {
    const char separator = dialect.separator;
    const std::vector<SampleRow> rows = without_comments(sample.rows(dialect));
    const std::size_t width = usual_width(rows);
    if (width < 2 || (separator == ' ' && !spaces_are_plausible(rows, width))) {
        return 0;
    }
    const auto regular = static_cast<std::size_t>(
        std::ranges::count(rows, width, [](const SampleRow& row) { return row.cells.size(); }));
    const double regularity = static_cast<double>(regular) / static_cast<double>(rows.size());
    if (separator == ' ') {
        // "1, 2, 3" and "a,1 2 3" split evenly at their spaces too, but not into values alone.
        return regularity * 0.7 + value_share(rows, width) * 0.2;
    }
    // Every row may have a comma by chance. The header tells, though it is but one row of many.
    const bool fits_header =
        regular == rows.size() && std::ranges::none_of(rows[0].cells, is_value);
    return regularity + value_share(rows, width) / 2 + (fits_header ? 0.25 : 0);
}

/// 1,5 2,5: commas that all lie inside the numbers of a table with spaces between its cells.
bool has_spaced_decimal_commas(const TextSample& sample) {
    const std::vector<SampleRow> rows = without_comments(sample.rows({.separator = ' '}));
    const auto is_number = [](const std::string& cell) {
        return !cell.ends_with(',') && parse_number(cell, DecimalMark::comma);
    };
    const auto is_regular = [&](const SampleRow& row) {
        return row.cells.size() == rows[0].cells.size() &&
               std::ranges::all_of(row.cells, is_number);
    };
    return rows.size() > 1 && rows[0].cells.size() > 1 &&
           (is_regular(rows[0]) || !contains(join(rows[0].cells, ""), ',')) &&
           std::all_of(rows.begin() + 1, rows.end(), is_regular);
}

/// "Altitude (m)" is one name, if that makes its row as wide as the next.
void mend_header(std::vector<SampleRow>& rows, char separator) {
    const auto first = std::ranges::find(rows, false, &SampleRow::is_comment);
    if (rows.end() - first < 2 || std::ranges::any_of(first->cells, is_value)) {
        return;
    }
    if (Names joined = join_brackets(first->cells, separator);
        joined.size() == (first + 1)->cells.size()) {
        first->cells = std::move(joined);
    }
}

} // namespace

std::size_t SampleRow::used() const {
    std::size_t count = cells.size();
    while (count > 0 && trimmed(cells[count - 1]).empty()) {
        --count;
    }
    return count;
}

std::vector<SampleRow> TextSample::rows(Dialect dialect) const {
    const Tokenizer tokenizer(dialect);
    std::vector<SampleRow> found;
    TextRecord record;
    std::string_view rest = text;
    std::uint64_t line = first_line;
    for (std::size_t data_rows = 0; !rest.empty() && data_rows < sample_rows;) {
        SampleRow row{
            {}, text.size() - rest.size(), line, dialect.comments && starts_comment(trimmed(rest))};
        auto split = Tokenizer::Split::open_quote;
        if (!row.is_comment) {
            split = tokenizer.split(rest, is_whole, record);
        }
        if (split == Tokenizer::Split::needs_more) {
            break;
        }
        if (split == Tokenizer::Split::record) {
            rest.remove_prefix(record.bytes);
            line += record.lines;
        } else {
            const std::string_view content = trimmed(take_line(rest));
            tokenizer.split(trimmed(content.substr(row.is_comment ? 1 : 0)), true, record);
            ++line;
        }
        if (!record.is_empty() || split == Tokenizer::Split::open_quote) {
            row.cells.assign(record.cells.begin(), record.cells.end());
            row.cells.resize(std::max<std::size_t>(row.cells.size(), 1));
            row.has_quotes = record.has_quotes;
            data_rows += row.is_comment ? 0 : 1;
            found.push_back(std::move(row));
        }
    }
    mend_header(found, dialect.separator);
    return found;
}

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

std::size_t usual_width(const std::vector<SampleRow>& rows) {
    // Later rows count for more, since titles and notes come first.
    std::map<std::size_t, double> votes;
    double weight = 1;
    for (const SampleRow& row : rows) {
        if (!row.is_comment) {
            votes[row.cells.size()] += weight * (row.cells.size() > 1 ? 1.2 : 1);
            weight += 0.1;
        }
    }
    const auto most = std::ranges::max_element(votes, {}, [](auto& vote) { return vote.second; });
    return most == votes.end() ? 0 : most->first;
}

char parse_separator(std::string_view option) {
    if (option.size() == 1 && option != "\"") {
        return option[0];
    }
    const std::string_view word = option == "\\t" ? "tab" : option;
    return named_separators[detail::index_of_choice(word, separator_names, "separator")];
}

std::string separator_name(char separator) {
    const std::size_t known = named_separators.find(separator);
    return known == std::string_view::npos ? std::string{'\'', separator, '\''}
                                           : std::string(separator_names.at(known));
}

char guess_separator(const TextSample& sample, Dialect dialect, bool spaces_separate) {
    char best = ',';
    double best_score = 0;
    for (const char separator : named_separators.substr(0, spaces_separate ? 5 : 4)) {
        dialect.separator = separator;
        const double tried = contains(sample.text, separator) ? score(sample, dialect) : 0;
        if (tried > best_score) {
            best = separator;
            best_score = tried;
        }
    }
    return best == ',' && spaces_separate && has_spaced_decimal_commas(sample) ? ' ' : best;
}

bool is_padded(const std::vector<SampleRow>& rows) {
    const std::size_t width = usual_width(rows);
    bool seen = false;
    for (const SampleRow& row : rows) {
        if (row.is_comment || row.has_quotes || row.cells.size() != width) {
            continue;
        }
        for (std::size_t i = 1; i < row.used(); ++i) {
            if (!row.cells[i].empty() && !is_blank(row.cells[i][0])) {
                return false;
            }
            seen = true;
        }
    }
    return seen;
}

} // namespace texeldb::datasets
