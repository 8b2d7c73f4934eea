#pragma once

#include "sql/parse/syntax.hpp"
#include "sql/parse/tokens.hpp"

namespace texeldb::detail::sql {

class ExpressionParser {
public:
    explicit ExpressionParser(Tokens& tokens) : tokens_(tokens) {}

    Expression expression() { return binding_at(Level::either); }
    Name name(std::string_view expected);
    [[nodiscard]] const std::vector<Span>& placeholders() const { return placeholders_; }

private:
    /// How tightly operators bind, loosest first.
    enum class Level : std::uint8_t {
        none,
        either,
        both,
        negation,
        is,
        comparison,
        membership,
        sum,
        product,
        power,
        sign,
    };

    [[nodiscard]] Level level_ahead() const;
    Expression binding_at(Level level);
    Expression extended(Expression left, Level level);
    Expression membership(Expression left);
    Expression prefixed();
    Expression suffixed(Expression operand);
    Expression primary();
    Expression named();
    Expression call(Name function);
    Expression choice();
    Expression cast();
    Expression extraction(Span start);
    Type type();
    void add_list(std::vector<Expression>& arguments);

    /// Gives it its span and depth, and refuses one that is too deep.
    [[nodiscard]] Expression finished(Span start, Expression expression) const;
    template <class... Operands>
    Expression operation(Span start, std::string name, Operands&&... operands) const;
    [[noreturn]] void refuse_nesting(Span span) const;

    Tokens& tokens_;
    std::vector<Span> placeholders_;
    std::size_t nesting_ = 0;
};

} // namespace texeldb::detail::sql
