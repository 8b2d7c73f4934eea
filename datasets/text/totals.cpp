#include "text/totals.hpp"

#include "common/names.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <unordered_set>

namespace texeldb::datasets {
namespace {

using Vocabulary = std::unordered_set<std::string_view>;

constexpr double none = std::numeric_limits<double>::quiet_NaN();
/// Totals are made before their parts are rounded: three times 33.3 is 100.
constexpr double rounding = 0.005;
/// How many subtotals a total may reach across.
constexpr std::size_t reach = 64;

bool is_total_word(std::string_view word) {
    static const Vocabulary words{
        "total",  "totals",   "tot",       "ttl",      "sum",    "sums",   "overall", "combined",
        "totale", "totales",  "totali",    "totaux",   "totaal", "totalt", "summe",   "gesamt",
        "somme",  "ergebnis", "insgesamt", "suma",     "soma",   "summa",  "razem",   "ogółem",
        "celkem", "toplam",   "yhteensä",  "összesen", "jumlah", "итог",   "итого",   "Итого",
        "ИТОГО",  "всего",    "Всего",     "ВСЕГО",    "合計",   "合计",   "総計",    "总计",
        "總計",   "小計",     "小计",      "합계",     "총계",   "소계",   "Σ",       "∑"};
    return words.contains(word);
}

/// Words, run together, that name nothing but a total.
bool is_sure_word(std::string_view word) {
    static const Vocabulary words{"grandtotal",    "grandtotals",    "subtotal",   "subtotals",
                                  "gesamtsumme",   "gesamtergebnis", "soustotal",  "totalgénéral",
                                  "zwischensumme", "totalgeneral",   "eindtotaal", "subtotaal"};
    return words.contains(word);
}

/// Removes and returns the next run of letters, of any script.
std::string_view take_letters(std::string_view& text) {
    const auto is_in_word = [](char c) { return is_letter(c) || (c & 0x80) != 0; };
    const auto first = std::ranges::find_if(text, is_in_word);
    const std::string_view word(first, std::find_if_not(first, text.end(), is_in_word));
    text = {word.end(), text.end()};
    return word;
}

/// A power of two is as round as one of ten, and sizes that double add up to the next.
std::size_t significant_digits(double value) {
    if (int exponent = 0; std::frexp(std::abs(value), &exponent) == 0.5) {
        return 1;
    }
    const std::string text = fmt::format("{:.11e}", std::abs(value));
    const std::size_t last = text.find_last_not_of('0', text.find('e') - 1);
    return std::max<std::size_t>(last, 1);
}

/// How many rows a total must sum before their adding up says anything.
std::size_t least_parts(bool has_ordinary_label, bool trusts_word) {
    if (has_ordinary_label) {
        return 3;
    }
    return trusts_word ? 1 : 2;
}

} // namespace

void TotalsFinder::Sums::add(const Values& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
        columns[i] += std::isnan(values[i]) ? 0 : values[i];
    }
    ++rows;
}

TotalsFinder::Sums TotalsFinder::Sums::minus(const Sums& other) const {
    Sums rest{columns, rows - other.rows};
    std::ranges::transform(columns, other.columns, rest.columns.begin(), std::minus());
    return rest;
}

TotalsFinder::TotalsFinder(std::vector<CellTally> columns, DecimalMark mark)
    : columns_(std::move(columns)), mark_(mark), plain_{Values(columns_.size())}, all_(plain_) {
    latest_.fill(Values(columns_.size(), none));
}

TotalsFinder::Word TotalsFinder::word_of(std::string_view cell) {
    if (cell.size() > 64) {
        return Word::unknown;
    }
    const std::string text = lower_case(cell);
    std::string joined;
    std::size_t count = 0;
    Word found = Word::unknown;
    std::string_view rest = text;
    for (auto word = take_letters(rest); !word.empty(); word = take_letters(rest), ++count) {
        if (is_total_word(word) || is_sure_word(word) || (count == 0 && word == "all")) {
            found = Word::phrase;
        } else if (is_one_of(word, {"average", "avg", "mean"})) {
            found = std::max(found, Word::average);
        }
        joined += word;
    }
    if (found != Word::phrase && !is_sure_word(joined)) {
        return found;
    }
    std::string_view stem = split_unit(text).stem; // Total (3 shops)
    const bool has_digits = std::ranges::any_of(stem, is_digit);
    const std::string_view first = take_letters(stem);
    const bool is_alone =
        !has_digits && take_letters(stem).empty() && (count == 1 || is_total_word(first));
    if (is_sure_word(joined) || (is_alone && text.ends_with(':'))) {
        return Word::sure;
    }
    return is_alone ? Word::bare : Word::phrase;
}

TotalsFinder::Label TotalsFinder::find_label(RowCells cells) const {
    Label label;
    bool has_text = false;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::string_view cell = trimmed(cells[i]);
        if (cell.empty() || (columns_[i].has_numbers() && parse_number(cell, mark_))) {
            continue;
        }
        // Among currencies, ALL says no more than an empty cell does.
        const bool is_code = is_short_code(cell) && columns_[i].short_codes > 1 &&
                             2 * columns_[i].short_codes > columns_[i].labels;
        const Word word = std::min(word_of(cell), is_code ? Word::blank : Word::sure);
        if (word > label.word || !has_text) {
            label = {word, i, std::string(cell), !has_text};
        }
        has_text = true;
    }
    label.word = !has_text && trimmed(cells[0]).empty() ? Word::blank : label.word;
    return label;
}

TotalsFinder::Values TotalsFinder::values_of(RowCells cells) const {
    Values values(cells.size(), none);
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const Number number = columns_[i].has_numbers() ? parse_amount(cells[i], mark_) : Number{};
        values[i] = number && std::isfinite(number.value) ? number.value : none;
    }
    return values;
}

/// Whatever its numbers are.
bool TotalsFinder::looks_like_totals(RowCells cells, const Label& label, bool is_last) const {
    if (label.word < Word::phrase) {
        return false;
    }
    const CellTally& own = columns_[label.column];
    if (own.values > 0 && own.labels <= 1 && (cells.size() > 1 || is_last)) {
        return true; // It stands among ids or dates.
    }
    return label.word == Word::sure && std::ranges::any_of(cells, is_value) &&
           (is_last || label.text != lower_case(label.text)); // Not an entry in a word list.
}

TotalsFinder::Suspect TotalsFinder::suspect(Label label, Values values, std::uint64_t line) const {
    std::vector<bool> counts_on(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double step = values[i] - latest_[0][i];
        counts_on[i] = std::abs(latest_[0][i] - latest_[1][i] - step) < 1e-9;
    }
    return {std::move(label), line, std::move(values), std::move(counts_on), plain_, all_};
}

void TotalsFinder::add(RowCells cells, std::uint64_t line) {
    Values values = values_of(cells);
    const Label label = find_label(cells);
    latest_line_ = line;
    if (label.word != Word::unknown) {
        Suspect& row = suspects_.emplace_back(suspect(label, values, line));
        row.looks_it = looks_like_totals(cells, label, false);
        row.looks_it_if_last = looks_like_totals(cells, label, true);
        row.is_first = all_.rows == 0;
    }
    if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) {
        return; // Such as a note on the source, below the totals.
    }
    latest_label_ = label.word == Word::unknown ? label.text : "";
    if (label.word == Word::unknown) {
        plain_.add(values);
    }
    all_.add(values);
    std::shift_right(latest_.begin(), latest_.end(), 1);
    latest_[0] = std::move(values);
    latest_numbers_line_ = line;
}

/// Chance makes small numbers add up, so the less the label says, the more the numbers must.
bool TotalsFinder::matches(const Suspect& row, const Sums& run, bool leniently) {
    const Word word = row.label.word;
    const bool has_word = word >= Word::average;
    const bool trusts_word = leniently && has_word;
    if (run.rows < least_parts(word == Word::unknown, trusts_word)) {
        return false;
    }
    const auto divisor = static_cast<double>(word == Word::average ? run.rows : 1);
    const double slack = has_word ? rounding : 1e-11;
    std::size_t numbers = 0;
    std::size_t equal = 0;
    std::size_t digits = 0;
    bool is_id = false;
    for (std::size_t i = 0; i < row.values.size(); ++i) {
        const double value = row.values[i];
        if (std::isnan(value) || value == 0) {
            continue;
        }
        ++numbers;
        if (std::abs(run.columns[i] / divisor - value) <= std::abs(value) * slack) {
            ++equal;
            digits += row.counts_on[i] ? 0 : significant_digits(value);
            is_id = is_id || (row.counts_on[i] && i < row.label.column);
        }
    }
    if (trusts_word && numbers > 0 && equal == numbers && !is_id) {
        return true;
    }
    const bool has_other_signs =
        has_word || (word == Word::blank &&
                     (row.is_last || (equal == numbers && (leniently || equal > 1 || digits > 2))));
    return run.rows > 1 && 4 * equal >= numbers && digits >= (has_other_signs ? 1U : 4U);
}

/// A total may stand below its parts, above them, or be sorted in among them.
bool TotalsFinder::adds_up(std::size_t index, bool leniently) const {
    const Suspect& row = suspects_[index];
    if (row.label.word == Word::average && row.above.rows != plain_.rows) {
        return false; // Among other rows it is a grade, like Poor and Good.
    }
    const Sums below = plain_.minus(row.above);
    bool any = matches(row, row.above, leniently) || matches(row, row.all_above, leniently) ||
               matches(row, plain_, false) || matches(row, below, false);
    const std::size_t end = std::min(suspects_.size(), index + reach);
    for (std::size_t other = index - std::min(index, reach); other < end && !any; ++other) {
        const Sums& there = suspects_[other].above;
        any = other < index ? matches(row, row.above.minus(there), leniently)
                            : matches(row, there.minus(row.above), leniently && !found_.empty());
    }
    return any;
}

/// A total of a long file is no less than that of its start.
bool TotalsFinder::dwarfs_first_rows(RowCells cells) const {
    const Values values = values_of(cells);
    std::size_t numbers = 0;
    std::size_t larger = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double sum = std::abs(plain_.columns[i]);
        numbers += std::isnan(values[i]) ? 0 : 1;
        larger += sum > 0 && std::abs(values[i]) >= sum * (1 - rounding) ? 1 : 0;
    }
    return larger > 0 && 2 * larger >= numbers && 2 * plain_.rows > all_.rows;
}

/// Rows with one label stand or fall together: of a company's many rows, a few add up by chance.
void TotalsFinder::convict(bool leniently) {
    std::map<std::string, std::ptrdiff_t> leads;
    std::map<std::string, std::ptrdiff_t> uses;
    for (const Suspect& row : suspects_) {
        ++uses[row.label.text];
    }
    for (std::size_t i = 0; i < suspects_.size(); ++i) {
        const Suspect& row = suspects_[i];
        const Label& label = row.label;
        if (row.looks_it || (row.is_last && row.looks_it_if_last)) {
            found_.insert(row.line);
        }
        // At either end the word is enough, unless it is a setting such as "all" or "sum".
        const bool is_at_an_end =
            (row.is_first || row.is_last) && plain_.rows > 0 &&
            !std::ranges::all_of(row.values, [](double value) { return std::isnan(value); });
        if (is_at_an_end && label.word >= Word::bare &&
            (lower_case(label.text).starts_with("total") ||
             (label.leads && uses[label.text] == 1))) {
            leads[label.text] += uses[label.text];
        }
        leads[label.text] += adds_up(i, leniently || row.is_last) ? 1 : -1;
    }
    for (const Suspect& row : suspects_) {
        if (leads[row.label.text] >= 0) {
            found_.insert(row.line);
            labels_.insert(row.label.text);
        }
    }
}

void TotalsFinder::finish(bool is_whole) {
    if (is_whole && !latest_label_.empty()) { // The last row may say it in any language.
        Values values = std::move(latest_[0]);
        std::shift_left(latest_.begin(), latest_.end(), 1);
        Sums itself{Values(values.size())};
        itself.add(values);
        Suspect last = suspect({.text = latest_label_}, std::move(values), latest_numbers_line_);
        if (matches(last, plain_.minus(itself), false)) {
            plain_ = last.above = plain_.minus(itself);
            suspects_.push_back(std::move(last));
        }
    }
    saw_the_end_ = is_whole;
    for (Suspect& row : suspects_) {
        row.is_last = is_whole && row.line >= latest_numbers_line_;
    }
    convict(false);
    if (!found_.empty()) {
        convict(true);
    }
    suspects_.clear();
}

bool TotalsFinder::may_be_total(RowCells cells, bool is_last) const {
    const Label label = find_label(cells);
    const bool is_due = label.word >= Word::phrase && std::ranges::any_of(cells, is_value) &&
                        (found_any() || (is_last && label.word == Word::bare));
    const bool is_large =
        label.word >= (is_last ? Word::blank : Word::bare) && dwarfs_first_rows(cells);
    return is_due || is_large || (label.word != Word::unknown && labels_.contains(label.text)) ||
           looks_like_totals(cells, label, is_last);
}

} // namespace texeldb::datasets
