#include "sql/parse/expression_parser.hpp"

#include "base/text.hpp"
#include "sql/limits.hpp"

#include <algorithm>
#include <array>

namespace texeldb::detail::sql {
namespace {

constexpr auto type_names = std::to_array<std::pair<std::string_view, Type>>({
    {"boolean", Type::boolean},
    {"bool", Type::boolean},
    {"tinyint", Type::int8},
    {"smallint", Type::int16},
    {"integer", Type::int32},
    {"int", Type::int32},
    {"bigint", Type::int64},
    {"utinyint", Type::uint8},
    {"usmallint", Type::uint16},
    {"uinteger", Type::uint32},
    {"ubigint", Type::uint64},
    {"float", Type::float32},
    {"real", Type::float32},
    {"double", Type::float64},
    {"date", Type::date},
    {"timestamp", Type::timestamp},
    {"timestamp_ns", Type::timestamp_ns},
    {"varchar", Type::string},
    {"text", Type::string},
});

Expression leaf(Expression::Kind kind, const Token& token) {
    return {kind, token.span, {token.value, token.span}};
}

Expression cast_of(Expression operand, Type type) {
    Expression cast{.kind = Expression::Kind::cast, .type = type};
    cast.arguments.push_back(std::move(operand));
    return cast;
}

std::string usual_spelling(const std::string& symbol) {
    return symbol == "!=" ? "<>" : symbol == "==" ? "=" : symbol == "**" ? "^" : symbol;
}

} // namespace

void ExpressionParser::refuse_nesting(Span span) const {
    tokens_.text().refuse(span, fmt::format("expressions are nested over {} deep", limits::nesting),
                          "write it flatter: IN for a list, CASE for many branches, and brackets "
                          "around the parts of a long sum");
}

Expression ExpressionParser::finished(Span start, Expression expression) const {
    expression.span = tokens_.since(start);
    expression.has_aggregate = expression.kind == Expression::Kind::aggregate;
    for (const Expression& argument : expression.arguments) {
        expression.depth = std::max(expression.depth, argument.depth + 1);
        expression.has_aggregate = expression.has_aggregate || argument.has_aggregate;
        expression.has_column = expression.has_column || argument.has_column;
    }
    if (expression.depth > limits::nesting) {
        refuse_nesting(expression.span);
    }
    return expression;
}

template <class... Operands>
Expression ExpressionParser::operation(Span start, std::string name, Operands&&... operands) const {
    Expression made{.kind = Expression::Kind::operation, .name = {std::move(name)}};
    (made.arguments.push_back(std::forward<Operands>(operands)), ...);
    return finished(start, std::move(made));
}

Name ExpressionParser::name(std::string_view expected) {
    if (!tokens_.at_name()) {
        tokens_.refuse_next(expected);
    }
    const Token& token = tokens_.take();
    return {token.value, token.span};
}

ExpressionParser::Level ExpressionParser::level_ahead() const {
    const std::string& word = tokens_.peek().lower;
    if (is_one_of(word, {"or", "and"})) {
        return word == "or" ? Level::either : Level::both;
    }
    if (word == "is") {
        return Level::is;
    }
    if (is_one_of(word, {"=", "==", "<>", "!=", "<", "<=", ">", ">="})) {
        return Level::comparison;
    }
    if (is_one_of(word, {"between", "in", "like", "not"})) {
        return Level::membership;
    }
    if (is_one_of(word, {"+", "-"})) {
        return Level::sum;
    }
    if (is_one_of(word, {"*", "/", "//", "%"})) {
        return Level::product;
    }
    return is_one_of(word, {"^", "**"}) ? Level::power : Level::none;
}

Expression ExpressionParser::binding_at(Level level) {
    if (++nesting_ > limits::nesting) {
        refuse_nesting(tokens_.peek().span);
    }
    Expression left = prefixed();
    for (Level next = level_ahead(); next >= level; next = level_ahead()) {
        left = extended(std::move(left), next);
    }
    --nesting_;
    return left;
}

Expression ExpressionParser::extended(Expression left, Level level) {
    const Span start = left.span;
    if (level == Level::membership) {
        return membership(std::move(left));
    }
    const std::string word = usual_spelling(tokens_.take().lower);
    if (level == Level::is) {
        const bool negated = tokens_.accept("not");
        tokens_.expect("null");
        Expression test = operation(start, "is null", std::move(left));
        return negated ? operation(start, "not", std::move(test)) : std::move(test);
    }
    const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
    Expression made = operation(start, word, std::move(left), binding_at(tighter));
    // A long run of conditions is one level, not one for each.
    while (level <= Level::both && tokens_.accept(word)) {
        made.arguments.push_back(binding_at(tighter));
    }
    if (level == Level::comparison && level_ahead() == level) {
        tokens_.text().refuse(tokens_.peek().span, "comparisons do not chain",
                              "write a < b AND b < c, or use BETWEEN");
    }
    return finished(start, std::move(made));
}

Expression ExpressionParser::membership(Expression left) {
    const Span start = left.span;
    const bool negated = tokens_.accept("not");
    Expression made = operation(start, tokens_.peek().lower, std::move(left));
    if (tokens_.accept("between")) {
        made.arguments.push_back(binding_at(Level::sum));
        tokens_.expect("and");
        made.arguments.push_back(binding_at(Level::sum));
    } else if (tokens_.accept("in")) {
        tokens_.expect("(");
        add_list(made.arguments);
    } else if (tokens_.accept("like")) {
        made.arguments.push_back(binding_at(Level::sum));
        if (tokens_.accept("escape")) {
            made.arguments.push_back(binding_at(Level::sum));
        }
    } else {
        tokens_.refuse_next("BETWEEN, IN or LIKE");
    }
    made = finished(start, std::move(made));
    return negated ? operation(start, "not", std::move(made)) : std::move(made);
}

void ExpressionParser::add_list(std::vector<Expression>& arguments) {
    do {
        arguments.push_back(expression());
    } while (tokens_.accept(","));
    tokens_.expect(")");
}

Expression ExpressionParser::prefixed() {
    const Span start = tokens_.peek().span;
    if (tokens_.accept("not")) {
        return operation(start, "not", binding_at(Level::negation));
    }
    if (!tokens_.at("-") && !tokens_.at("+")) {
        return suffixed(primary());
    }
    const std::string sign = tokens_.take().lower;
    Expression operand = binding_at(Level::sign);
    // The least int64 has no positive twin, so a sign belongs to its number.
    if (sign == "-" && operand.kind == Expression::Kind::number &&
        !operand.name.text.starts_with('-')) {
        operand.name.text.insert(0, sign);
        return finished(start, std::move(operand));
    }
    return operation(start, sign, std::move(operand));
}

Expression ExpressionParser::suffixed(Expression operand) {
    for (const Span start = operand.span;;) {
        if (tokens_.accept("::")) {
            operand = finished(start, cast_of(std::move(operand), type()));
        } else if (tokens_.accept("[")) {
            Expression place = expression();
            tokens_.expect("]");
            operand = operation(start, "[]", std::move(operand), std::move(place));
        } else {
            return operand;
        }
    }
}

Expression ExpressionParser::primary() {
    const Token& token = tokens_.peek();
    if (token.kind == Token::Kind::number || token.kind == Token::Kind::text) {
        return leaf(token.kind == Token::Kind::text ? Expression::Kind::text
                                                    : Expression::Kind::number,
                    tokens_.take());
    }
    if (tokens_.accept("null") || tokens_.accept("*")) {
        return leaf(token.lower == "*" ? Expression::Kind::star : Expression::Kind::null, token);
    }
    if (tokens_.accept("true") || tokens_.accept("false")) {
        return finished(token.span, cast_of(leaf(Expression::Kind::text, token), Type::boolean));
    }
    if (tokens_.accept("?")) {
        placeholders_.push_back(token.span);
        return {.kind = Expression::Kind::placeholder,
                .span = token.span,
                .number = placeholders_.size() - 1};
    }
    if (tokens_.accept("(")) {
        Expression inner = expression();
        tokens_.expect(")");
        inner.span = tokens_.since(token.span);
        return inner;
    }
    if (tokens_.at("case")) {
        return choice();
    }
    return tokens_.at("cast") ? cast() : named();
}

Expression ExpressionParser::named() {
    const Span start = tokens_.peek().span;
    const Token::Kind following = tokens_.peek(1).kind;
    if (following == Token::Kind::text &&
        is_one_of(tokens_.peek().lower, {"date", "timestamp", "timestamp_ns"})) {
        const Type time = type();
        return finished(start, cast_of(leaf(Expression::Kind::text, tokens_.take()), time));
    }
    if (tokens_.at("interval") &&
        (following == Token::Kind::text || following == Token::Kind::number)) {
        tokens_.text().refuse(start, "INTERVAL is not supported",
                              "add days to a date as a number, or use date_diff('unit', from, to)");
    }
    Name first = name("an expression");
    if (tokens_.accept("(")) {
        return call(std::move(first));
    }
    if (!tokens_.accept(".")) {
        return {Expression::Kind::column, start, std::move(first)};
    }
    const bool is_star = tokens_.at("*");
    if (!is_star && !tokens_.at_name() && tokens_.peek().kind != Token::Kind::keyword) {
        tokens_.refuse_next("a column's name");
    }
    Expression column =
        leaf(is_star ? Expression::Kind::star : Expression::Kind::column, tokens_.take());
    column.qualifier = std::move(first);
    return finished(start, std::move(column));
}

Expression ExpressionParser::call(Name function) {
    const Span start = function.span;
    const std::string lower = lower_case(function.text);
    if (lower == "extract" && tokens_.at("from", 1)) {
        return extraction(start);
    }
    Expression made{.kind = Expression::Kind::call, .name = std::move(function)};
    if (!tokens_.accept(")")) {
        add_list(made.arguments);
    }
    if (is_one_of(lower, {"count", "sum", "avg", "min", "max"})) {
        made.kind = Expression::Kind::aggregate;
        made.name.text = lower;
        if (lower == "count" && made.arguments.size() == 1 &&
            made.arguments[0].kind == Expression::Kind::star && !made.arguments[0].qualifier) {
            made.arguments.clear();
        }
    } else if (tokens_.accept(".")) {
        const bool is_keyword = tokens_.peek().kind == Token::Kind::keyword;
        made.qualifier =
            is_keyword ? leaf(Expression::Kind::text, tokens_.take()).name : name("a channel");
    }
    if (tokens_.at("filter") && tokens_.at("(", 1)) {
        tokens_.text().refuse(tokens_.peek().span, "FILTER is not supported",
                              "aggregate CASE WHEN condition THEN value END");
    }
    return finished(start, std::move(made));
}

Expression ExpressionParser::extraction(Span start) {
    Expression unit = leaf(Expression::Kind::text, tokens_.take());
    tokens_.expect("from");
    Expression time = expression();
    tokens_.expect(")");
    return operation(start, "extract", std::move(unit), std::move(time));
}

/// The arguments are any subject, then conditions and values in turn, then the value for ELSE.
Expression ExpressionParser::choice() {
    const Span start = tokens_.take().span;
    Expression made =
        tokens_.at("when") ? operation(start, "case") : operation(start, "case of", expression());
    tokens_.expect("when");
    do {
        made.arguments.push_back(expression());
        tokens_.expect("then");
        made.arguments.push_back(expression());
    } while (tokens_.accept("when"));
    made.arguments.push_back(tokens_.accept("else") ? expression() : Expression{.span = start});
    tokens_.expect("end");
    return finished(start, std::move(made));
}

Expression ExpressionParser::cast() {
    const Span start = tokens_.take().span;
    tokens_.expect("(");
    Expression operand = expression();
    tokens_.expect("as");
    const Type target = type();
    tokens_.expect(")");
    return finished(start, cast_of(std::move(operand), target));
}

Type ExpressionParser::type() {
    for (const auto& [word, named_type] : type_names) {
        if (tokens_.accept(word)) {
            if (named_type == Type::float64) {
                tokens_.accept("precision");
            }
            return named_type;
        }
    }
    tokens_.text().refuse(tokens_.peek().span, "this is not a type that can be cast to",
                          "the types are BOOLEAN, [U]TINYINT, [U]SMALLINT, [U]INTEGER, [U]BIGINT, "
                          "FLOAT, DOUBLE, DATE, TIMESTAMP, TIMESTAMP_NS and VARCHAR");
}

} // namespace texeldb::detail::sql
