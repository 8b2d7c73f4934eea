#include "sql/parse/tokens.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <array>

namespace texeldb::detail::sql {
namespace {

constexpr auto keywords = std::to_array<std::string_view>(
    {"all",   "and",   "as",     "asc",   "asof",  "between", "case",   "cast", "cross",
     "desc",  "else",  "end",    "false", "from",  "group",   "having", "in",   "inner",
     "is",    "join",  "left",   "like",  "limit", "not",     "null",   "on",   "or",
     "order", "outer", "select", "then",  "true",  "using",   "when",   "where"});

/// A word or symbol of SQL that the subset lacks. The words are reserved too.
struct Missing {
    std::string_view word;
    std::string_view feature;
    std::string_view hint;
};

constexpr std::string_view one_select = "join the tables in one SELECT, or pack the inner result";
constexpr std::string_view lookups_only =
    "a join looks up at most one row: use [ASOF] [LEFT] JOIN table ON its key, range or rowid";
constexpr std::string_view only_compared = "strings can only be compared: use =, <, IN or LIKE";
constexpr std::string_view run_apart = "run the statements one after the other";

constexpr auto missing = std::to_array<Missing>({
    {"with", "WITH", one_select},
    {"exists", "a subquery", one_select},
    {"union", "UNION", run_apart},
    {"intersect", "INTERSECT", run_apart},
    {"except", "EXCEPT", run_apart},
    {"distinct", "DISTINCT anywhere but after SELECT", "GROUP BY gives each distinct value once"},
    {"offset", "OFFSET", "raise the LIMIT, and skip the result's first rows afterwards"},
    {"over", "a window function", "only aggregates combine rows"},
    {"window", "a window function", "only aggregates combine rows"},
    {"qualify", "a window function", "only aggregates combine rows"},
    {"natural", "a natural join", "write USING (key)"},
    {"right", "a right join", lookups_only},
    {"full", "a full join", lookups_only},
    {"semi", "a semi join", "a plain JOIN repeats no row"},
    {"anti", "an anti join", "write LEFT JOIN t ... WHERE t.rowid IS NULL"},
    {"positional", "a positional join", "write JOIN t ON t.rowid = input.rowid"},
    {"lateral", "a lateral join", lookups_only},
    {"ilike", "ILIKE", only_compared},
    {"||", "joining strings", only_compared},
    {"isnull", "ISNULL", "write IS NULL"},
    {"notnull", "NOTNULL", "write IS NOT NULL"},
});

bool starts_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           static_cast<unsigned char>(c) > 0x7F;
}
bool continues_word(char c) { return starts_word(c) || is_digit(c); }

bool is_reserved(std::string_view lower) {
    return std::ranges::count(keywords, lower) +
               std::ranges::count(missing, lower, &Missing::word) !=
           0;
}

std::string upper_case(std::string_view word) {
    std::string upper(word);
    std::ranges::for_each(upper, [](char& c) { c = c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; });
    return upper;
}

class Lexer {
public:
    explicit Lexer(const Text& text) : text_(text), sql_(text.all()) { accept("\xEF\xBB\xBF"); }

    Token next() {
        skip_blanks();
        const std::size_t begin = at_;
        Token token = read();
        token.span = {begin, at_};
        if (token.kind != Token::Kind::quoted && token.kind != Token::Kind::text) {
            token.value = text_.at(token.span);
            token.lower = token.kind == Token::Kind::number ? "" : lower_case(token.value);
            token.kind = token.kind == Token::Kind::word && is_reserved(token.lower)
                             ? Token::Kind::keyword
                             : token.kind;
        }
        return token;
    }

private:
    [[nodiscard]] char peek(std::size_t ahead = 0) const {
        return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0';
    }

    bool accept(std::string_view start) {
        const bool found = sql_.substr(at_).starts_with(start);
        at_ += found ? start.size() : 0;
        return found;
    }

    void skip_while(bool (*belongs)(char)) {
        while (at_ < sql_.size() && belongs(peek())) {
            ++at_;
        }
    }

    void skip_blanks() {
        for (;;) {
            skip_while([](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
            if (accept("--")) {
                skip_while([](char c) { return c != '\n' && c != '\r'; });
            } else if (accept("/*")) {
                skip_comment();
            } else {
                return;
            }
        }
    }

    /// From just inside it. Comments nest.
    void skip_comment() {
        const Span opening{at_ - 2, at_};
        for (std::size_t depth = 1; depth != 0;) {
            if (at_ == sql_.size()) {
                text_.refuse(opening, "this comment never ends", "close each /* with */");
            }
            if (accept("/*")) {
                ++depth;
            } else if (accept("*/")) {
                --depth;
            } else {
                ++at_;
            }
        }
    }

    Token read() {
        if (at_ == sql_.size()) {
            return {};
        }
        if (starts_word(peek())) {
            skip_while(continues_word);
            return {Token::Kind::word};
        }
        if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
            read_number();
            return {Token::Kind::number};
        }
        if (peek() == '\'' || peek() == '"') {
            return {peek() == '"' ? Token::Kind::quoted : Token::Kind::text, {}, read_quoted()};
        }
        constexpr auto pairs =
            std::to_array<std::string_view>({"<=", ">=", "<>", "!=", "==", "::", "//", "**", "||"});
        at_ += std::ranges::count(pairs, sql_.substr(at_, 2)) != 0 ? 2 : 1;
        return {Token::Kind::symbol};
    }

    void read_number() {
        const std::size_t begin = at_;
        skip_while(is_digit);
        if (accept(".")) {
            skip_while(is_digit);
        }
        const std::size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
        if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
            at_ += 1 + sign;
            skip_while(is_digit);
        }
        if (continues_word(peek()) || peek() == '.') {
            skip_while([](char c) { return continues_word(c) || c == '.'; });
            text_.refuse({begin, at_}, "this is not a number",
                         "put a name in double quotes, and an address in single ones");
        }
    }

    /// A quote that is doubled stands for itself.
    std::string read_quoted() {
        const std::size_t begin = at_;
        const std::string_view quote = sql_.substr(at_++, 1);
        std::string value;
        for (;;) {
            const std::size_t end = sql_.find(quote, at_);
            if (end == std::string_view::npos) {
                text_.refuse({begin, begin + 1}, "this quote is never closed",
                             "write a quote inside quotes twice");
            }
            value += sql_.substr(at_, end - at_);
            at_ = end + 1;
            if (!accept(quote)) {
                return value;
            }
            value += quote;
        }
    }

    const Text& text_;
    std::string_view sql_;
    std::size_t at_ = 0;
};

} // namespace

bool is_bare_name(std::string_view name) {
    return !name.empty() && starts_word(name[0]) && std::ranges::all_of(name, continues_word) &&
           !is_reserved(lower_case(name));
}

Tokens::Tokens(const Text& text) : text_(text) {
    for (Lexer lexer(text); tokens_.empty() || tokens_.back().kind != Token::Kind::end;) {
        tokens_.push_back(lexer.next());
        if (const Token& token = tokens_.back(); !is_utf8(token.value)) {
            text.refuse(token.span, "this is not UTF-8", "save the statement as UTF-8");
        }
    }
}

const Token& Tokens::peek(std::size_t ahead) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::take() {
    const Token& token = peek();
    taken_until_ = token.span.end;
    ++next_;
    return token;
}

bool Tokens::accept(std::string_view word) {
    const bool found = at(word);
    if (found) {
        take();
    }
    return found;
}

void Tokens::expect(std::string_view word) {
    if (!accept(word)) {
        refuse_next(starts_word(word[0]) ? upper_case(word) : fmt::format("'{}'", word));
    }
}

void Tokens::refuse_next(std::string_view expected) const {
    const Token& token = peek();
    if (token.lower == "select") {
        text_.refuse(token.span, "a subquery or second statement is not supported", one_select);
    }
    if (const auto* const known = std::ranges::find(missing, token.lower, &Missing::word);
        known != missing.end()) {
        text_.refuse(token.span, fmt::format("{} is not supported", known->feature), known->hint);
    }
    if (token.kind == Token::Kind::end) {
        text_.refuse(
            {taken_until_, taken_until_},
            fmt::format("expected {}, but the statement ends", expected),
            "a statement is SELECT ... FROM ... [JOIN ... ON ...] [WHERE ...] [GROUP BY ...]");
    }
    text_.refuse(token.span, fmt::format("expected {}", expected),
                 token.kind == Token::Kind::keyword
                     ? fmt::format("{} is a keyword; as a name it needs double quotes",
                                   upper_case(token.value))
                     : "check the spelling, and the commas and brackets before it");
}

} // namespace texeldb::detail::sql
