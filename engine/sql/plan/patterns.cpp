// LIKE. The strings of a packed column are known, so a pattern becomes a list of their codes.

#include "sql/plan/builtins.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

/// Of the UTF-8 character at the start.
std::size_t character_bytes(std::string_view text) {
    const auto starts_one = [](char byte) { return (byte & 0xC0) != 0x80; };
    return static_cast<std::size_t>(std::find_if(text.begin() + 1, text.end(), starts_one) -
                                    text.begin());
}

class Pattern {
public:
    Pattern(const Call& call, std::string_view text, std::string_view escape) {
        while (!text.empty()) {
            const bool is_escaped = !escape.empty() && text.starts_with(escape);
            text.remove_prefix(is_escaped ? escape.size() : 0);
            if (text.empty()) {
                call.graph.text().refuse(call.terms[1].span,
                                         "the pattern ends with its escape character",
                                         "write that character twice to match it");
            }
            parts_.push_back(is_escaped       ? text[0]
                             : text[0] == '%' ? any_run
                             : text[0] == '_' ? any_one
                                              : text[0]);
            text.remove_prefix(1);
        }
    }

    /// After a mismatch, only the latest % need take a character more.
    [[nodiscard]] bool matches(std::string_view text) const {
        std::string_view rest = parts_;
        std::optional<std::pair<std::string_view, std::string_view>> after_run;
        while (!text.empty()) {
            if (rest.starts_with(any_run)) {
                rest.remove_prefix(1);
                after_run = {rest, text};
            } else if (rest.starts_with(any_one) || rest.starts_with(text[0])) {
                text.remove_prefix(rest[0] == any_one ? character_bytes(text) : 1);
                rest.remove_prefix(1);
            } else if (after_run) {
                after_run->second.remove_prefix(character_bytes(after_run->second));
                std::tie(rest, text) = *after_run;
            } else {
                return false;
            }
        }
        return rest.find_first_not_of(any_run) == std::string_view::npos;
    }

private:
    // UTF-8 never has these two bytes.
    static constexpr char any_run = '\xFF';
    static constexpr char any_one = '\xFE';

    std::string parts_;
};

std::string_view literal_text(const Call& call, std::size_t argument) {
    if (call.terms[argument].kind != Term::Kind::text) {
        call.graph.text().refuse(call.terms[argument].span, "LIKE needs literal text here",
                                 "write it in single quotes");
    }
    return call.terms[argument].text;
}

Pattern pattern_of(const Call& call) {
    const std::string_view escape = call.terms.size() > 2 ? literal_text(call, 2) : "";
    if (!escape.empty() && character_bytes(escape) != escape.size()) {
        call.graph.text().refuse(call.terms[2].span, "an escape is one character",
                                 "write one, such as '!'");
    }
    return {call, literal_text(call, 1), escape};
}

} // namespace

NodeId like(const Call& call) {
    const Term& subject = call.terms[0];
    const auto* const cell =
        subject.has_node() ? call.graph.nodes()[subject.node].as<Cell>() : nullptr;
    if (cell == nullptr || call.graph.type(subject.node) != Type::string) {
        call.graph.text().refuse(
            subject.span,
            "LIKE is supported only on a packed table's column of strings, before any grouping",
            "test such a column in WHERE or inside an aggregate; compare others with =, < or IN");
    }
    const Pattern pattern = pattern_of(call);
    const std::size_t table = call.graph.nodes()[cell->match].as<Match>()->table;
    const Column& column = call.graph.tables()[table].columns()[cell->column];
    const Dictionary& strings = *column.dictionary();
    std::vector<bool> occurs(strings.size());
    const std::span values = column.values<std::uint32_t>();
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (!column.is_null(row)) {
            occurs[values[row]] = true;
        }
    }
    std::vector<std::uint64_t> codes;
    for (std::uint32_t code = 0; code < strings.size(); ++code) {
        if (occurs[code] && pattern.matches(strings[code])) {
            codes.push_back(code);
        }
    }
    codes.push_back(Dictionary::absent); // No cell has it, but a list may not be empty.
    return call.graph.compute(Operator::among, Type::boolean, {subject.node},
                              call.graph.add_list(std::move(codes)));
}

} // namespace texeldb::detail::sql
