#include "text/first_rows.hpp"

#include "queries/units.hpp"

#include <set>

namespace texeldb::datasets {
namespace {

using Answer = TopRow::Answer;

bool is_integer_cell(std::string_view cell) {
    return parse_number(cell).form == Number::Form::integer;
}

bool is_year(std::string_view cell) {
    const double year = parse_number(cell).value;
    return cell.size() == 4 && is_integer_cell(cell) && year >= 1900 && year <= 2100;
}

bool is_date(std::string_view cell) {
    return scan_moment(cell, DateOrder::dmy) || scan_moment(cell, DateOrder::mdy);
}

/// A for each capital, a for each small letter, and 9 for each digit.
std::string shape_of(std::string text) {
    for (char& c : text) {
        c = is_digit(c) ? '9' : !is_letter(c) ? c : c < 'a' ? 'A' : 'a';
    }
    return text;
}

bool is_known_unit(std::string_view text) {
    const bool is_mere_marks = text.find_first_not_of(" /*.()^-1") == std::string_view::npos;
    return !is_mere_marks && !is_null_word(text) && (Unit(text).is_known() || is_currency(text));
}

/// Statistical tables number their columns (1), (2), which are no negative numbers.
bool numbers_columns(const Names& cells) {
    return cells.size() > 1 && cells[0] == "(1)" && cells[1] == "(2)";
}

bool is_void(const std::string& cell) { return cell.empty() || cell == "-"; }

/// What speaks for and against a row's being units.
struct UnitSigns {
    std::size_t known = 0;
    std::size_t unknown = 0;
    bool has_brackets = false;
    bool has_text = false; ///< In a column of text, where it may be a row's name.

    void see(const std::string& cell, bool is_above_values) {
        const std::string_view unit = without_brackets(cell);
        const bool is_bracketed = unit.size() != cell.size();
        if (!is_above_values) {
            has_text = has_text || (!is_bracketed && !is_null_word(unit));
        } else if (is_known_unit(unit) || (is_bracketed && is_one_of(unit, {"", "-", "1"}))) {
            ++known;
        } else if (std::ranges::any_of(unit, is_letter) && is_label(cell)) {
            ++unknown;
        }
        has_brackets = has_brackets || is_bracketed;
    }
};

} // namespace

std::string_view without_brackets(std::string_view cell) {
    const bool has_them = (cell.starts_with('(') && cell.ends_with(')')) ||
                          (cell.starts_with('[') && cell.ends_with(']'));
    return has_them ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

TopRow::TopRow(Names cells, std::vector<Names> below)
    : cells_(std::move(cells)), below_(std::move(below)), columns_(cells_.size()) {
    // A header may come again, after the byte-order mark of another file.
    std::erase_if(below_, [&](const Names& row) {
        return (row[0] == cells_[0] || row[0] == "\uFEFF" + cells_[0]) &&
               std::equal(row.begin() + 1, row.end(), cells_.begin() + 1);
    });
    for (const Names& row : below_) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            columns_[i].add(row[i]);
        }
    }
}

bool TopRow::is_above_values(std::size_t column) const {
    return columns_[column].values > 0 && columns_[column].values >= columns_[column].labels;
}

std::size_t TopRow::labels_above_values() const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        count += is_above_values(i) && is_label(cells_[i]) ? 1 : 0;
    }
    return count;
}

std::size_t TopRow::count_below(std::size_t column, bool (*is)(std::string_view)) const {
    return std::ranges::count_if(below_, [&](const Names& row) { return is(row[column]); });
}

bool TopRow::counts_from(std::size_t column, double start) const {
    const auto is_next = [&](const std::string& cell) {
        return is_integer_cell(cell) && parse_number(cell).value == start++;
    };
    return column < cells_.size() &&
           std::ranges::all_of(std::span(cells_).subspan(column), is_next);
}

/// As the nodes of an axis do.
bool TopRow::runs_one_way_from(std::size_t column) const {
    std::vector<double> nodes;
    for (const std::string& cell : std::span(cells_).subspan(column)) {
        const Number node =
            parse_amount(cell, contains(cell, ',') ? DecimalMark::comma : DecimalMark::point);
        if (!node) {
            return false;
        }
        nodes.push_back(node.value);
    }
    return nodes.size() > 1 &&
           (std::ranges::adjacent_find(nodes, std::greater_equal()) == nodes.end() ||
            std::ranges::adjacent_find(nodes, std::less_equal()) == nodes.end());
}

bool TopRow::numbers_the_columns() const { return cells_[0].empty() && counts_from(1, 0); }

bool TopRow::may_number_the_columns() const {
    bool has_fractions = false;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        has_fractions =
            has_fractions || (columns_[i].numbers > 1 && count_below(i, is_integer_cell) == 0);
    }
    return has_fractions && cells_.size() > 1 && counts_from(0, 0);
}

/// A word that columns are often called, or one in capitals above text that is not.
bool TopRow::has_plain_name() const {
    const auto has_small_letters = [](std::string_view cell) {
        return contains(shape_of(std::string(cell)), 'a');
    };
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        const bool stands_out = shape_of(cells_[i]).starts_with("AAA") &&
                                !has_small_letters(cells_[i]) &&
                                count_below(i, has_small_letters) == below_.size();
        if (stands_out ||
            is_one_of(lower_case(cells_[i]),
                      {"id",     "key",      "code",        "name",     "type",  "value",
                       "label",  "title",    "description", "city",     "state", "country",
                       "region", "currency", "airport",     "language", "iso",   "iso2",
                       "iso3",   "iata",     "icao",        "sku",      "ccy"})) {
            return true;
        }
    }
    return false;
}

/// What people type for a number that they do not have yet.
bool TopRow::has_placeholder() const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        const bool is_one = is_one_of(lower_case(cells_[i]), {"tbd", "tba", "tbc", "unknown",
                                                              "n.d.", "nil", "?", "??", "???"});
        count += is_one && is_above_values(i) ? 1 : 0;
    }
    return count > 0 && 2 * count >= labels_above_values();
}

/// As one of a few categories, or as a word for a missing number; not as "word" among words.
bool TopRow::recurs_below(std::size_t column) const {
    std::set<std::string_view> distinct;
    for (const Names& row : below_) {
        distinct.insert(row[column]);
    }
    const bool are_keys = column == 0 && distinct.size() == below_.size();
    const bool are_few = !are_keys && 3 * distinct.size() <= 2 * (below_.size() + 1);
    return is_label(cells_[column]) && distinct.contains(cells_[column]) &&
           (is_above_values(column) || are_few);
}

/// FR above DE and NO.
bool TopRow::is_code_like_those_below(std::size_t column) const {
    const std::string shape = shape_of(cells_[column]);
    const bool is_code = shape.size() > 1 && cells_[column] != "ID" &&
                         (contains(shape, '9') || (contains(shape, 'A') && !contains(shape, 'a')));
    return is_code && below_.size() > 1 && std::ranges::all_of(below_, [&](const Names& row) {
               return shape_of(row[column]) == shape;
           });
}

Answer TopRow::words_are_header() const {
    const std::size_t names = labels_above_values();
    const bool is_named = has_plain_name();
    bool in_doubt = false;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        const std::string& cell = cells_[i];
        if (names > 0) {
            in_doubt = in_doubt || (names == 1 && is_above_values(i) && recurs_below(i));
        } else if (!is_above_values(i)) {
            in_doubt = in_doubt || recurs_below(i) || (!is_named && is_code_like_those_below(i));
        } else if (cell.empty() || shape_of(cell).starts_with("Aa")) {
            in_doubt = in_doubt || i > 0 || !cell.empty(); // An index has no name; Na is sodium.
        } else {
            return Answer::no; // It has a null among the values.
        }
    }
    if (std::ranges::none_of(cells_, is_label)) {
        return Answer::no;
    }
    return in_doubt ? Answer::unsure : Answer::yes;
}

/// country,2019,2020. Nothing unless all its values are years or dates.
std::optional<Answer> TopRow::periods_are_header() const {
    std::vector<double> years;
    std::size_t periods = 0;
    bool is_like_below = false;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        if (!is_value(cells_[i])) {
            continue;
        }
        const auto is_period = is_year(cells_[i]) ? is_year : is_date;
        if (!is_period(cells_[i])) {
            return std::nullopt;
        }
        ++periods;
        is_like_below = is_like_below ||
                        (!below_.empty() && 2 * count_below(i, is_period) >= columns_[i].values);
        if (is_year(cells_[i])) {
            years.push_back(parse_number(cells_[i]).value);
        }
    }
    const bool has_label = std::ranges::any_of(cells_, is_label);
    const bool ends_in_run = years.size() > 1 && years.back() == years[years.size() - 2] + 1;
    if (is_like_below || (below_.empty() && !ends_in_run)) {
        return has_label && ends_in_run ? std::optional(Answer::unsure) : std::nullopt;
    }
    if (labels_above_values() > 0 ||
        (periods > 1 && !is_value(cells_[0]) && (years.empty() || ends_in_run))) {
        return Answer::yes;
    }
    return periods > 1 || has_label ? std::optional(Answer::unsure) : std::nullopt;
}

Answer TopRow::values_are_header() const {
    if (const auto answer = periods_are_header()) {
        return *answer;
    }
    if (const std::size_t labels = labels_above_values(); labels > 0) {
        const bool are_names =
            labels > 1 && std::set(cells_.begin(), cells_.end()).size() == cells_.size();
        return are_names || (cells_.size() > 3 && runs_one_way_from(1)) ? Answer::yes
                                                                        : Answer::unsure;
    }
    if (cells_[0].empty() && !below_.empty() && columns_[0].blanks == 0 && runs_one_way_from(1)) {
        return Answer::unsure;
    }
    // 0,1,2 or name,1,2,3 above anything but integers.
    const std::size_t first = is_value(cells_[0]) ? 0 : 1;
    bool is_unlike_below = !below_.empty() && cells_.size() > first + 1;
    for (std::size_t i = first; i < cells_.size(); ++i) {
        is_unlike_below = is_unlike_below && count_below(i, is_integer_cell) == 0;
    }
    const bool counts = counts_from(first, 0) || (first == 1 && counts_from(first, 1));
    return (counts && is_unlike_below) || may_number_the_columns() ? Answer::unsure : Answer::no;
}

Answer TopRow::is_header() const {
    if (numbers_the_columns()) {
        return Answer::yes;
    }
    if (has_placeholder()) {
        return Answer::unsure;
    }
    return std::ranges::any_of(cells_, is_value) ? values_are_header() : words_are_header();
}

Answer TopRow::gives_units() const {
    if (std::ranges::any_of(cells_, is_value)) {
        return numbers_columns(cells_) ? Answer::unsure : Answer::no;
    }
    if (cells_.size() > 1 && std::ranges::all_of(cells_, is_void)) {
        return Answer::unsure; // Nothing has a unit, or nothing has a value.
    }
    UnitSigns signs;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        signs.see(cells_[i], is_above_values(i));
    }
    const auto [known, unknown, has_brackets, has_text] = signs;
    if (!has_text && known > 0 && known >= unknown && (has_brackets || cells_.size() > 1)) {
        // A lone capital may as well be a grade, or T for a trace.
        const auto may_be_mark = [](const std::string& cell) {
            return is_void(cell) || shape_of(cell) == "A";
        };
        return (unknown > 0 && !has_brackets) || std::ranges::all_of(cells_, may_be_mark)
                   ? Answer::unsure
                   : Answer::yes;
    }
    const bool may_be = known + unknown > 1 || (known > 0 && (has_brackets || !has_text)) ||
                        (unknown > 0 && has_brackets && !has_text);
    return may_be ? Answer::unsure : Answer::no;
}

} // namespace texeldb::datasets
