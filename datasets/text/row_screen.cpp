#include "text/row_screen.hpp"

#include "common/names.hpp"

#include <utility>

namespace texeldb::datasets {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// A cell as a name. Files that were joined end to end keep each one's byte-order mark.
std::string name_in(std::string_view cell) {
    if (take(cell, byte_order_mark) && cell.size() > 1 && cell.ends_with('"') && take(cell, "\"")) {
        cell.remove_suffix(1);
    }
    take(cell, "#");
    return lower_case(trimmed(cell));
}

template <class Cells>
Names names_in(const Cells& cells) {
    Names names;
    std::ranges::transform(cells, std::back_inserter(names), name_in);
    return names;
}

std::string excerpt_of(const ScreenedRow& row) {
    std::string_view text = row.text;
    return excerpt(take_line(text));
}

bool starts_with_hash(const SampleRow& row) { return row.cells[0].starts_with('#'); }

/// What a spreadsheet shows for a number that is too wide for its column.
bool is_overflow(std::string_view cell) {
    return cell.size() > 2 && cell.find_first_not_of('#') == std::string_view::npos;
}

/// #REF!, #NAME? and their like.
bool is_failed_formula(std::string_view cell) {
    return cell.size() > 3 && (cell.ends_with('!') || cell.ends_with('?')) &&
           std::ranges::none_of(cell, [](char c) { return c == ' ' || c >= 'a'; });
}

std::vector<CellTally> tally_columns(const std::vector<SampleRow>& sample, std::size_t width,
                                     const Names& names, const Names& missing) {
    constexpr std::size_t enough = 100;
    std::vector<CellTally> columns(width);
    for (const SampleRow& row : std::span(sample).first(std::min(sample.size(), enough))) {
        if (names_in(row.cells) == names) {
            continue;
        }
        for (std::size_t i = starts_with_hash(row) ? 1 : 0; i < width; ++i) {
            columns[i].add(contains(missing, trimmed(row.cells[i])) ? "" : row.cells[i]);
        }
    }
    return columns;
}

/// Good enough for adding up. The columns' readers settle it.
DecimalMark likely_mark(const std::vector<SampleRow>& sample, const ReadOptions& options) {
    Witness file;
    for (const SampleRow& row : sample) {
        for (std::size_t i = 0; i < row.cells.size() && !file.decimal.is_settled(); ++i) {
            file.see_number(row.cells[i], row.line);
        }
    }
    return Conventions::from(options).decimal.value_or(file.decimal.only[1] ? DecimalMark::comma
                                                                            : DecimalMark::point);
}

} // namespace

RowScreen::RowScreen(const Heading& heading, const std::vector<SampleRow>& sample, Dialect dialect,
                     const ReadOptions& options, bool is_queries)
    : names_(names_in(heading.names)), dialect_(dialect), choices_(options),
      missing_(options.missing), is_queries_(is_queries), trusts_quotes_(!options.quotes.empty()),
      first_line_(sample.empty() ? 0 : sample[0].line),
      has_hash_rows_(std::ranges::any_of(sample, starts_with_hash)),
      columns_(tally_columns(sample, heading.width, names_, missing_)),
      totals_(columns_, likely_mark(sample, options)) {
    if (const auto numbers = std::ranges::find_if(columns_, &CellTally::has_only_numbers);
        numbers != columns_.end()) {
        probe_ = numbers - columns_.begin();
    }
    list_telltales(!sample.empty() && first_bytes(sample[0].cells[0]) < first_bytes("A"));
}

void RowScreen::list_telltales(bool starts_with_digits) {
    const auto upper = [](char c) { return is_letter(c) ? static_cast<char>(c & ~' ') : c; };
    Names starts = probe_ ? Names{"to", "gr", "su", "ge", "zw", "so", "ei"} : Names{};
    for (const std::string& name : names_) {
        if (!is_value(name) && (!probe_ || name == names_[0])) {
            starts.push_back(name.substr(0, 2));
        }
    }
    starts.insert(starts.end(), {std::string(byte_order_mark), "``", "\x1a", " #", "\t#"});
    for (std::string& start : starts) {
        telltales_.set(first_bytes(start));
        for (char& c : start) {
            c = upper(c);
            telltales_.set(first_bytes(start));
        }
    }
    if (starts_with_digits &&
        columns_[0].has_only_values()) { // Then a word in any language is worth a look.
        for (std::size_t start = first_bytes("A"); start < telltales_.size(); ++start) {
            telltales_.set(start);
        }
    }
    for (std::size_t second = 0; second < 256; ++second) {
        telltales_.set(first_bytes("#") | second);
    }
}

void RowScreen::preview(const ScreenedRow& row) {
    const auto& cells = row.record.cells;
    if (!choices_.keeps(RowKind::totals) && cells.size() == columns_.size() &&
        std::ranges::any_of(columns_, [](const CellTally& column) { return column.values > 0; }) &&
        !row.record.is_empty() && !(dialect_.comments && starts_comment(row.text))) {
        totals_.add(cells, row.line);
    }
}

void RowScreen::end_preview(bool is_whole) {
    totals_.finish(is_whole);
    has_totals_ = totals_.found_any();
}

bool RowScreen::is_word(std::string_view cell) const {
    return std::ranges::any_of(cell, [](char c) { return is_letter(c) || (c & 0x80) != 0; }) &&
           is_label(cell) && !contains(missing_, trimmed(cell));
}

std::size_t RowScreen::words_among_values(RowCells cells, std::size_t first) const {
    std::size_t words = 0;
    for (std::size_t i = first; i < cells.size(); ++i) {
        words += columns_[i].has_only_values() && is_word(cells[i]) ? 1 : 0;
    }
    return words;
}

bool RowScreen::is_comment(const ScreenedRow& row) const {
    const auto& cells = row.record.cells;
    const std::string_view text = trimmed(row.text);
    if (text.starts_with('\x1a') || (text.starts_with("```") && cells.size() == 1)) {
        return dialect_.comments || cells.size() != columns_.size();
    }
    if (!dialect_.comments || !text.starts_with('#') || is_null_word(cells[0]) ||
        is_failed_formula(cells[0]) ||
        (is_overflow(cells[0]) && cells.size() == columns_.size() && cells.size() > 1 &&
         dialect_.separator != ' ')) {
        return false;
    }
    const bool is_spaced = starts_comment(text);
    const bool among_values = columns_[0].has_only_values();
    if (choices_.drops(RowKind::comments)) {
        return true;
    }
    if (cells.size() != columns_.size()) {
        return is_spaced || among_values || !has_hash_rows_;
    }
    if (!is_spaced && !among_values) {
        return false;
    }
    // Between spaces, any comment of the right length has a cell for each column.
    const bool has_value =
        (dialect_.separator != ' ' || cells[0] != "#") && cells.size() > 1 &&
        (std::ranges::any_of(cells, is_value) || is_value(trimmed(cells[0]).substr(1)));
    const bool fits = words_among_values(cells, 1) == 0 && (!is_spaced || !among_values);
    if (has_value || fits || is_overflow(cells[0])) {
        choices_.require_dropped(RowKind::comments, row.line,
                                 excerpt_of(row) + " could be a comment or a row");
    }
    return true;
}

bool RowScreen::repeats_header(RowCells cells) const {
    return !names_.empty() && std::ranges::equal(cells, names_, {}, name_in);
}

bool RowScreen::is_header(const ScreenedRow& row) const {
    const auto& cells = row.record.cells;
    const std::size_t words = words_among_values(cells);
    if (repeats_header(cells)) {
        if (words == 0 && is_queries_ && cells.size() == 1) {
            return false; // A key, which gets an answer of its own.
        }
        if (words == 0) {
            choices_.require_dropped(RowKind::headers, row.line,
                                     excerpt_of(row) + " is the same as the header");
        }
        return true;
    }
    if (words == 0 && probe_) {
        return false;
    }
    Names names = names_in(cells);
    const auto known = static_cast<std::size_t>(std::ranges::count_if(
        names, [&](const std::string& name) { return !name.empty() && contains(names_, name); }));
    std::ranges::sort(names);
    const bool has_own_names = words > 1 && !is_queries_ && row.line != first_line_;
    const bool has_known_names = known == cells.size() || (words > 0 && 2 * known >= cells.size());
    if ((!has_own_names && !has_known_names) || std::ranges::adjacent_find(names) != names.end() ||
        std::ranges::any_of(cells, is_value)) {
        return false;
    }
    choices_.require_dropped(
        RowKind::headers, row.line,
        fmt::format("{} looks like another header (if another table starts there, split the "
                    "file or give --skip {})",
                    excerpt_of(row), row.line - 1));
    return true;
}

bool RowScreen::is_total(const ScreenedRow& row) const {
    bool is_one = totals_.was_found(row.line);
    if (row.record.cells.size() < columns_.size() || !totals_.was_added(row.line) ||
        (row.is_last && !totals_.saw_the_end())) {
        std::vector<std::string_view> cells = row.record.cells;
        cells.resize(columns_.size());
        is_one = is_one || totals_.may_be_total(cells, row.is_last);
    }
    if (is_one) {
        choices_.require_dropped(RowKind::totals, row.line,
                                 excerpt_of(row) + " looks like a row of totals");
    }
    return is_one;
}

/// Whether cells from column `first` on have a value where one belongs, and not as prose has it.
bool RowScreen::has_value_in_place(RowCells piece, std::size_t first) const {
    for (std::size_t i = 0; i < piece.size() && first + i < columns_.size(); ++i) {
        if (columns_[first + i].has_only_values() && is_value(piece[i]) && !is_blank(piece[i][0])) {
            return true;
        }
    }
    return false;
}

/// Whether, were its quotes mere text, each line of the cell would complete a row of the table.
bool RowScreen::swallows_rows(std::string_view cell, std::size_t column) const {
    const std::size_t breaks = count_line_breaks(cell);
    if (columns_.size() == 1) {
        return breaks > 1 || !contains(cell, ' ') || cell.starts_with('\n') || cell.ends_with('\n');
    }
    bool is_prose = !dialect_.padded && contains(std::string_view(",;"), dialect_.separator) &&
                    cell.find(std::string{dialect_.separator, ' '}) != std::string_view::npos;
    const std::string quoted = fmt::format("\"{}\"", cell);
    const Tokenizer literal({.separator = dialect_.separator, .quotes = false});
    std::string_view rest = quoted;
    TextRecord piece;
    for (std::size_t i = 0; i <= breaks; ++i) {
        literal.split(take_line(rest), true, piece);
        const std::size_t wanted =
            (i == breaks ? column + 1 : columns_.size()) - (i == 0 ? column : 0);
        const bool is_row =
            piece.cells.size() == wanted &&
            (i == 0 ||
             words_among_values(RowCells(piece.cells).first(i == breaks ? column : wanted)) == 0);
        if (!is_row && !piece.is_empty()) {
            return false;
        }
        is_prose = is_prose && !has_value_in_place(piece.cells, i == 0 ? column : 0);
    }
    return !is_prose;
}

void RowScreen::require_no_stray_quote(const ScreenedRow& row) const {
    const auto& cells = row.record.cells;
    if (trusts_quotes_ || row.record.lines == 1 || cells.size() != columns_.size()) {
        return;
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
        // A quote written twice shows that the writer knew the rules.
        if (count_line_breaks(cells[i]) != 0 && !contains(cells[i], '"') &&
            swallows_rows(cells[i], i)) {
            fail(ErrorKind::data,
                 "line {}: a quote joins {} lines that each look like a row; give --quotes literal "
                 "if quotes are part of the text, or --quotes csv if the lines are one cell",
                 row.line, row.record.lines);
        }
    }
}

void RowScreen::refuse_width(const ScreenedRow& row) const {
    const std::size_t cells = row.record.cells.size();
    std::string_view advice = cells > columns_.size()
                                  ? "put quotes around a cell that holds the separator, or give "
                                    "--separator"
                                  : "is the file cut short, or does it need another --separator?";
    if (dialect_.is_sheet) {
        advice = "if something stands beside the table, pick the table with --cells";
    } else if (row.record.lines > 1) {
        advice =
            "a quote joins it to the next; give --quotes literal if quotes are part of the text";
    }
    fail(ErrorKind::data, "line {} has {} where the table has {}; {}", row.line,
         counted(cells, "cell"), columns_.size(), advice);
}

bool RowScreen::is_data(const ScreenedRow& row, Notes& notes) {
    const std::size_t cells = row.record.cells.size();
    const auto pass_over = [&](RowKind kind, std::string_view what) {
        if (!std::exchange(noted_.at(static_cast<std::size_t>(kind)), true)) {
            notes.push_back(
                fmt::format("passed over {} on line {}, and any like it", what, row.line));
        }
        return false;
    };
    if (row.record.is_empty()) {
        return true;
    }
    if (is_comment(row)) {
        return cells == columns_.size() && pass_over(RowKind::comments, "the comment");
    }
    require_no_stray_quote(row);
    if (cells == columns_.size() && !choices_.keeps(RowKind::headers) && is_header(row)) {
        return pass_over(RowKind::headers, "the header");
    }
    if (cells <= columns_.size() && !choices_.keeps(RowKind::totals) && is_total(row)) {
        return pass_over(RowKind::totals, "the totals");
    }
    if (cells != columns_.size()) {
        refuse_width(row);
    }
    return true;
}

} // namespace texeldb::datasets
