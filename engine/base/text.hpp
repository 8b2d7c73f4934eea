#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace texeldb::detail {

std::string join(std::span<const std::string> parts, std::string_view separator = ", ");
/// ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
bool is_utf8(std::string_view text);
inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

/// "512 B", "1.5 kB", "20.0 MB".
std::string format_bytes(double bytes);

/// "did you mean 'x'? " if one of `known` is close to `name`, then "the choices are: a, b".
std::string suggest(std::string_view name, std::span<const std::string> known);

/// The position of `name` in `known`; otherwise throws "no `what` 'name'" with a suggestion.
std::size_t index_of_name(std::string_view name, std::span<const std::string> known,
                          std::string_view what);

/// The same for the fixed words of an option, where a wrong one is bad usage.
std::size_t index_of_choice(std::string_view word, std::span<const std::string_view> choices,
                            std::string_view what);

/// The words for an enumeration's values, in their order.
template <class Enum, std::size_t Count>
struct EnumWords {
    std::string_view what;
    std::array<std::string_view, Count> words;

    [[nodiscard]] std::string word(Enum value) const {
        return std::string(words.at(static_cast<std::size_t>(value)));
    }
    [[nodiscard]] Enum parse(std::string_view text) const {
        return static_cast<Enum>(index_of_choice(text, words, what));
    }
};

} // namespace texeldb::detail
