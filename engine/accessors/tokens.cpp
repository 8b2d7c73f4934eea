#include "accessors/tokens.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

bool is_in_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

std::size_t length_through(std::string_view text, std::string_view end) {
    return std::min(text.find(end, 2), text.size() - end.size()) + end.size();
}

/// Of the token or comment that the text starts with.
std::size_t first_length(std::string_view text) {
    if (text.starts_with("//") || text.starts_with("/*")) {
        return length_through(text, text[1] == '/' ? "\n" : "*/");
    }
    std::size_t length = 1;
    if (text[0] == '"' || text[0] == '\'') {
        while (length < text.size() && text[length] != text[0] && text[length] != '\n') {
            length += text[length] == '\\' ? 2 : 1;
        }
        return std::min(length + 1, text.size());
    }
    while (is_in_word(text[0]) && length < text.size() &&
           (is_in_word(text[length]) || (is_digit(text[0]) && text[length] == '.'))) {
        ++length;
    }
    return length;
}

} // namespace

std::vector<std::string_view> tokens_of(std::string_view source) {
    std::vector<std::string_view> tokens;
    while (!source.empty()) {
        const std::string_view token = source.substr(0, first_length(source));
        source.remove_prefix(token.size());
        const bool is_space = static_cast<unsigned char>(token[0]) <= ' ' || token == "\\";
        if (!is_space && !token.starts_with("//") && !token.starts_with("/*")) {
            tokens.push_back(token);
        }
    }
    return tokens;
}

} // namespace texeldb::detail
