#include "text/tokenizer.hpp"

#include <bit>
#include <cstring>

namespace texeldb::datasets {
namespace {

/// A row with more is refused anyway, so they need not take memory.
constexpr std::size_t most_cells = 16 * limits::columns;

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Passes over bytes, eight at a time, that are neither the separator nor a control character up
/// to CR. A loop over single bytes would mispredict the end of every cell.
const char* skip_ordinary(const char* at, const char* end, char separator) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    const auto bytes_below = [](std::uint64_t word, std::uint64_t limit) {
        return (word - ones * limit) & ~word & (ones << 7);
    };
    for (; std::endian::native == std::endian::little && end - at >= 8; at += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, at, sizeof word);
        const std::uint64_t found =
            bytes_below(word, '\r' + 1) |
            bytes_below(word ^ (ones * static_cast<unsigned char>(separator)), 1);
        if (found != 0) {
            return at + std::countr_zero(found) / 8;
        }
    }
    return at;
}

const char* closing_quote(const char* at, const char* end) {
    at = std::find(at, end, '"');
    while (end - at > 1 && at[1] == '"') {
        at = std::find(at + 2, end, '"');
    }
    return at;
}

std::string with_line_breaks(std::string_view cell) {
    std::string text;
    for (std::size_t i = 0; i < cell.size(); ++i) {
        const bool is_escape = cell[i] == '\\' && i + 1 < cell.size();
        const char c = cell[is_escape ? ++i : i];
        text += is_escape && c == 'n' ? '\n' : is_escape && c == 'r' ? '\r' : c;
    }
    return text;
}

/// Takes off the apostrophe that kept a spreadsheet from running the text.
void remove_guard(std::string_view& cell) {
    const std::size_t start = cell.find_first_not_of('\'');
    if (start != 0 && start != std::string_view::npos &&
        contains(std::string_view("=@+-\t\r"), cell[start])) {
        cell.remove_prefix(1);
    }
}

} // namespace

bool TextRecord::is_empty() const {
    const auto has_text = [](std::string_view cell) { return !trimmed(cell).empty(); };
    // A lone "" is how a file of one column writes a null.
    const bool is_lone_null = has_quotes && cells.size() == 1;
    return std::ranges::none_of(cells, has_text) && !is_lone_null;
}

std::size_t count_line_breaks(std::string_view text) {
    std::size_t breaks = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        breaks += text[i] == '\n' || (text[i] == '\r' && text.substr(i, 2) != "\r\n") ? 1 : 0;
    }
    return breaks;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
    text.remove_prefix(line.size());
    take(text, "\r");
    take(text, "\n");
    return line;
}

Tokenizer::Tokenizer(Dialect dialect) : dialect_(dialect) {
    for (const char c : {'\n', '\r', dialect.separator, dialect.separator == ' ' ? '\t' : '\n'}) {
        ends_.at(static_cast<unsigned char>(c)) = true;
    }
}

const char* Tokenizer::skip_padding(const char* at, const char* end) const {
    while (at != end && is_blank(*at) && !ends_cell(*at)) {
        ++at;
    }
    return at;
}

const char* Tokenizer::plain_cell(const char* at, const char* end, TextRecord& record) const {
    const char* stop = skip_ordinary(at, end, dialect_.separator);
    while (stop != end && !ends_cell(*stop)) {
        ++stop;
    }
    record.cells.emplace_back(at, stop - at);
    if (dialect_.padded) {
        record.cells.back() = trimmed(record.cells.back());
    }
    return stop;
}

/// Null if the quote is not closed where a cell can end.
const char* Tokenizer::quoted_cell(const char* at, const char* end, TextRecord& record) const {
    const char* open = skip_padding(at, end);
    const char* close = closing_quote(open + 1, end);
    if (close == end) {
        return nullptr;
    }
    std::string_view cell(open + 1, close);
    const std::size_t breaks = count_line_breaks(cell);
    const char* stop = skip_padding(close + 1, end);
    if (stop != end && !ends_cell(*stop)) {
        // Text that merely starts with a quoted word, such as "Bud" Barron.
        const char* plain_stop = plain_cell(at, end, record);
        return plain_stop > close ? plain_stop : nullptr;
    }
    if (breaks != 0 || cell.find('"') != std::string_view::npos) {
        const std::string unquoted = detail::replace_all(std::string(cell), "\"\"", "\"");
        cell = record.unescaped.emplace_back(detail::replace_all(unquoted, "\r\n", "\n"));
    }
    if (dialect_.is_sheet && contains(cell, '\\')) {
        cell = record.unescaped.emplace_back(with_line_breaks(cell));
    }
    record.cells.push_back(cell);
    record.lines += breaks;
    record.has_quotes = true;
    return stop;
}

Tokenizer::Split Tokenizer::split(std::string_view text, bool last, TextRecord& record) const {
    const Split outcome = text.starts_with('#') && dialect_.comments && starts_comment(text)
                              ? split_comment(text, last, record)
                              : split_cells(text, last, dialect_.quotes, record);
    if (dialect_.defused) {
        std::ranges::for_each(record.cells, remove_guard);
    }
    return outcome;
}

/// A quote in a comment need not be closed, and takes in no further line.
Tokenizer::Split Tokenizer::split_comment(std::string_view text, bool last,
                                          TextRecord& record) const {
    const Split outcome = split_cells(text, last, false, record);
    if (outcome == Split::record && dialect_.quotes &&
        split_cells(text.substr(0, record.bytes), true, true, record) != Split::record) {
        return split_cells(text, last, false, record);
    }
    return outcome;
}

Tokenizer::Split Tokenizer::split_cells(std::string_view text, bool last, bool quotes,
                                        TextRecord& record) const {
    record.cells.clear();
    if (record.has_quotes) {
        record.unescaped.clear();
    }
    record.lines = 1;
    record.has_quotes = false;
    const bool aligned = dialect_.separator == ' ';
    const char* at = text.data();
    const char* end = at + text.size();
    at = aligned ? std::find_if_not(at, end, is_blank) : at;
    for (;;) {
        const char* first = skip_padding(at, end);
        const bool in_quotes = first != end && *first == '"' && quotes;
        at = in_quotes ? quoted_cell(at, end, record) : plain_cell(at, end, record);
        if (at == nullptr) {
            const bool may_close = !last && closing_quote(first + 1, end) == end;
            return may_close ? Split::needs_more : Split::open_quote;
        }
        at = aligned ? std::find_if_not(at, end, is_blank) : at;
        if (at == end || is_line_end(*at)) {
            break;
        }
        at += aligned ? 0 : 1;
        if (record.cells.size() > most_cells) {
            record.cells.pop_back();
        }
    }
    std::string_view rest(at, end);
    if (!last && (rest.empty() || rest == "\r")) {
        return Split::needs_more;
    }
    take_line(rest);
    record.bytes = text.size() - rest.size();
    return Split::record;
}

} // namespace texeldb::datasets
