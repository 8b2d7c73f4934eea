#pragma once

#include "sql/parse/text.hpp"

#include <vector>

namespace texeldb::detail::sql {

struct Token {
    enum class Kind : std::uint8_t { word, keyword, quoted, number, text, symbol, end };

    Kind kind = Kind::end;
    Span span{};
    std::string value{}; ///< Without quotes.
    std::string lower{}; ///< For a word, a keyword or a symbol: in lower case.
};

/// Whether the name needs no quotes.
bool is_bare_name(std::string_view name);

/// A statement's tokens, and a place among them.
class Tokens {
public:
    explicit Tokens(const Text& text);

    [[nodiscard]] const Text& text() const { return text_; }
    [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
    const Token& take();
    /// From there to the end of the last token taken.
    [[nodiscard]] Span since(Span start) const { return {start.begin, taken_until_}; }

    /// These take words and symbols in lower case.
    [[nodiscard]] bool at(std::string_view word, std::size_t ahead = 0) const {
        return peek(ahead).lower == word;
    }
    bool accept(std::string_view word);
    void expect(std::string_view word);
    [[nodiscard]] bool at_name() const {
        return peek().kind == Token::Kind::word || peek().kind == Token::Kind::quoted;
    }

    /// Refuses the next token: as a feature that the subset lacks, or for not being `expected`.
    [[noreturn]] void refuse_next(std::string_view expected) const;

private:
    const Text& text_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    std::size_t taken_until_ = 0;
};

} // namespace texeldb::detail::sql
