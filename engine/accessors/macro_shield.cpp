#include "accessors/macro_shield.hpp"

#include "accessors/tokens.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>

namespace texeldb::detail {
namespace {

using Words = std::set<std::string, std::less<>>;

bool starts_with_letter(std::string_view token) {
    return (token[0] >= 'a' && token[0] <= 'z') || (token[0] >= 'A' && token[0] <= 'Z');
}

bool is_engines(std::string_view word) {
    return word.starts_with("texeldb") || word.starts_with("TEXELDB");
}

/// The words of the text, but for its own macros and the functions that it takes from the driver,
/// which may be macros too.
Words own_words(std::string_view text) {
    const std::vector<std::string_view> tokens = tokens_of(text);
    Words words;
    Words functions;
    Words called;
    Words macros;
    for (std::size_t i = 2; i + 1 < tokens.size(); ++i) {
        if (!starts_with_letter(tokens[i]) || tokens[i - 1] == "#") {
            continue;
        }
        words.emplace(tokens[i]);
        if (tokens[i - 2] == "#" && tokens[i - 1] == "define") {
            macros.emplace(tokens[i]);
        } else if (tokens[i + 1] == "(") {
            (tokens[i - 2] == "TEXELDB_INLINE" ? functions : called).emplace(tokens[i]);
        }
    }
    std::erase_if(words, [&](const std::string& word) {
        const bool is_switch = word.find("TEXELDB_") != std::string::npos; // After any prefix.
        return macros.contains(word) || (called.contains(word) && !functions.contains(word)) ||
               is_reserved_word(word) || is_switch;
    });
    return words;
}

Words defined_words(std::string_view prelude) {
    const std::vector<std::string_view> tokens = tokens_of(prelude);
    Words words;
    for (std::size_t i = 2; i + 1 < tokens.size(); ++i) {
        const bool is_function = tokens[i - 2] == "INLINE" && tokens[i + 1] == "(";
        if ((is_function || tokens[i - 1] == "define" || tokens[i - 1] == "using") &&
            !is_engines(tokens[i])) {
            words.emplace(tokens[i]);
        }
    }
    return words;
}

/// `start(token, text before it)` gives what is to go in front of each token.
template <class Start>
std::string with_starts(std::string_view text, const Start& start) {
    std::string renamed;
    const char* copied = text.data();
    for (const std::string_view token : tokens_of(text)) {
        renamed += std::string_view(copied, std::to_address(token.begin()));
        copied = token.data();
        renamed += start(token, renamed);
    }
    return renamed.append(copied, text.data() + text.size());
}

} // namespace

std::string with_reserved_words(std::string_view text, std::string_view prelude) {
    const Words words = defined_words(prelude);
    const auto start = [&](std::string_view token, std::string_view before) {
        const char* const engines = token[0] <= 'Z' ? "TEXELDB_" : "texeldb_";
        return words.contains(token) && !before.ends_with('@') ? engines : "";
    };
    return replace_all(with_starts(text, start), "@", "");
}

std::string with_prefix(std::string_view text, const std::string& prefix, std::string_view shared) {
    const std::vector<std::string_view> tokens = tokens_of(shared);
    const Words common(tokens.begin(), tokens.end());
    return with_starts(text, [&](std::string_view token, std::string_view /*before*/) {
        return is_engines(token) && !common.contains(token) ? prefix : "";
    });
}

std::string shielded_from_macros(const std::string& text, const std::vector<TableNames>& tables) {
    Words words = own_words(text);
    // PoCL renames built-in functions with macros, so a field such as `length` must be renamed in
    // the header as it will be in the code after it.
    for (const TableNames& table : tables) {
        for (const std::string& column : table.columns) {
            if (is_built_in_function(column)) {
                words.erase(column);
            }
        }
    }
    std::string before = "// Your macros of these names are set aside until the header ends.\n";
    std::string after;
    for (const std::string& word : words) {
        before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", word);
        after += fmt::format("#pragma pop_macro(\"{}\")\n", word);
    }
    return before + "\n" + text + after;
}

} // namespace texeldb::detail
