#include "sql/parse/text.hpp"

#include "base/text.hpp"
#include "sql/limits.hpp"
#include "sql/parse/tokens.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::size_t characters_in(std::string_view text) {
    return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

/// With a space for each control character, and a question mark for what is not UTF-8.
std::string printable(std::string_view text) {
    std::string shown(text);
    const bool valid = is_utf8(text);
    for (char& byte : shown) {
        const auto code = static_cast<unsigned char>(byte);
        byte = code < ' ' || code == 0x7F ? ' ' : code > 0x7F && !valid ? '?' : byte;
    }
    return shown;
}

/// Two lines: some of `line` around the span, and the carets.
std::string excerpt(std::string_view line, Span span) {
    constexpr std::size_t context = 48;
    std::size_t first = span.begin - std::min(span.begin, context);
    std::size_t end = std::min(line.size(), span.begin + context);
    while (first < span.begin && continues_character(line[first])) {
        ++first;
    }
    while (end > span.begin && end < line.size() && continues_character(line[end])) {
        --end;
    }
    const std::string before =
        (first > 0 ? "..." : "") + printable(line.substr(first, span.begin - first));
    const std::string rest = printable(line.substr(span.begin, end - span.begin));
    const std::size_t marked = characters_in(rest.substr(0, span.end - span.begin));
    return fmt::format("  {}{}{}\n  {}{}", before, rest, end < line.size() ? "..." : "",
                       std::string(characters_in(before), ' '),
                       std::string(std::max<std::size_t>(marked, 1), '^'));
}

} // namespace

Text::Text(std::string_view sql) : sql_(sql.substr(0, limits::text_bytes + 16)) {
    if (sql.size() > limits::text_bytes) {
        refuse({limits::text_bytes, limits::text_bytes},
               fmt::format("the statement has {} bytes, and the limit is {}", sql.size(),
                           limits::text_bytes),
               "pack a long list as a table, and join it");
    }
}

void Text::fail(ErrorKind kind, Span span, std::string_view cause, std::string_view hint) const {
    const std::string_view before = all().substr(0, span.begin);
    const std::size_t start = before.rfind('\n') + 1;
    const std::string_view line = all().substr(start, all().find('\n', span.begin) - start);
    detail::fail(kind, "SQL line {}, column {}: {}\n{}{}{}", std::ranges::count(before, '\n') + 1,
                 characters_in(before.substr(start)) + 1, printable(cause),
                 excerpt(line, {span.begin - start, span.end - start}),
                 hint.empty() ? "" : "\nhint: ", printable(hint));
}

std::vector<std::size_t> places_of(std::string_view name, std::span<const std::string> known) {
    std::vector<std::size_t> exact;
    std::vector<std::size_t> folded;
    const std::string lower = lower_case(name);
    for (std::size_t i = 0; i < known.size(); ++i) {
        if (known[i].size() == name.size() && lower_case(known[i]) == lower) {
            (known[i] == name ? exact : folded).push_back(i);
        }
    }
    return exact.empty() ? folded : exact;
}

std::string spelled(std::string_view name) {
    return is_bare_name(name) ? std::string(name)
                              : '"' + replace_all(std::string(name), "\"", "\"\"") + '"';
}

} // namespace texeldb::detail::sql
