#include "base/text.hpp"
#include "sql/limits.hpp"
#include "sql/parse/expression_parser.hpp"

namespace texeldb::detail::sql {
namespace {

class SelectParser {
public:
    explicit SelectParser(const Text& text) : tokens_(text), parser_(tokens_) {}

    Select parse() {
        read_start();
        do {
            select_.items.push_back({parser_.expression(), alias()});
        } while (tokens_.accept(",") && !tokens_.at("from"));
        tokens_.expect("from");
        read_sources();
        if (tokens_.accept("where")) {
            select_.where = parser_.expression();
        }
        read_grouping();
        if (tokens_.accept("having")) {
            select_.having = parser_.expression();
        }
        read_order();
        if (tokens_.accept("limit")) {
            select_.limit = parser_.expression();
        }
        tokens_.accept(";");
        if (tokens_.peek().kind != Token::Kind::end) {
            tokens_.refuse_next("the end of the statement");
        }
        select_.placeholders = parser_.placeholders();
        return std::move(select_);
    }

private:
    void read_start() {
        if (tokens_.peek().kind == Token::Kind::word) {
            tokens_.text().refuse(tokens_.peek().span, "expected SELECT",
                                  "packs are read-only, and SELECT is the only statement");
        }
        tokens_.expect("select");
        select_.distinct = !tokens_.accept("all") && tokens_.accept("distinct");
        if (select_.distinct && tokens_.at("on")) {
            tokens_.text().refuse(tokens_.peek().span, "DISTINCT ON is not supported",
                                  "GROUP BY those columns, and take the min or max of the others");
        }
    }

    std::optional<Name> alias() {
        if (!tokens_.accept("as")) {
            return tokens_.at_name() ? std::optional(parser_.name("")) : std::nullopt;
        }
        if (tokens_.peek().kind == Token::Kind::keyword && !tokens_.at("from")) {
            const Token& keyword = tokens_.take();
            return Name{keyword.value, keyword.span};
        }
        return parser_.name("a name");
    }

    TableReference table() {
        if (tokens_.at("(") && tokens_.at("select", 1)) {
            tokens_.take();
        }
        TableReference reference{.quoted = tokens_.peek().kind == Token::Kind::quoted};
        const bool is_range = tokens_.at("range") && tokens_.at("(", 1);
        reference.table = parser_.name("a table, input or range(n)");
        if (is_range) {
            tokens_.expect("(");
            reference.count = parser_.expression();
            if (tokens_.at(",")) {
                tokens_.text().refuse(tokens_.peek().span, "range takes only a count",
                                      "write first + i * step");
            }
            tokens_.expect(")");
        }
        reference.alias = alias();
        if (is_range && reference.alias && tokens_.accept("(")) {
            reference.column = parser_.name("a column's name");
            tokens_.expect(")");
        }
        return reference;
    }

    void read_sources() {
        select_.from.push_back(listed_source());
        while (is_one_of(tokens_.peek().lower, {",", "cross", "join", "asof", "left", "inner"})) {
            if (select_.from.size() > limits::joins) {
                tokens_.text().refuse(
                    tokens_.peek().span,
                    fmt::format("a statement has at most {} joins", limits::joins),
                    "pack tables that share a key as one");
            }
            const bool is_crossed = tokens_.accept("cross");
            if (is_crossed) {
                tokens_.expect("join");
            }
            select_.from.push_back(is_crossed || tokens_.accept(",") ? listed_source()
                                                                     : joined_source());
        }
    }

    FromItem listed_source() {
        FromItem item{table()};
        item.span = item.table.table.span;
        return item;
    }

    FromItem joined_source() {
        FromItem item{
            .is_joined = true, .asof = tokens_.accept("asof"), .left = tokens_.accept("left")};
        tokens_.accept(item.left ? "outer" : "inner");
        tokens_.expect("join");
        item.table = table();
        const Span start = tokens_.peek().span;
        if (!tokens_.accept("using")) {
            tokens_.expect("on");
            item.condition = parser_.expression();
            item.span = item.condition->span;
            return item;
        }
        tokens_.expect("(");
        do {
            item.shared.push_back(parser_.name("a column's name"));
        } while (tokens_.accept(","));
        tokens_.expect(")");
        item.span = tokens_.since(start);
        return item;
    }

    void read_grouping() {
        if (!tokens_.accept("group")) {
            return;
        }
        tokens_.expect("by");
        select_.group_by_all = tokens_.accept("all");
        for (bool more = !select_.group_by_all; more; more = tokens_.accept(",")) {
            select_.group_by.push_back(parser_.expression());
        }
    }

    void read_order() {
        if (!tokens_.accept("order")) {
            return;
        }
        tokens_.expect("by");
        do {
            OrderItem item{parser_.expression()};
            if (select_.order_by.size() == limits::orderings) {
                tokens_.text().refuse(
                    item.expression.span,
                    fmt::format("ORDER BY takes at most {} expressions", limits::orderings),
                    "order by the first of them only");
            }
            item.descending = !tokens_.accept("asc") && tokens_.accept("desc");
            if (tokens_.accept("nulls")) {
                item.nulls_first = tokens_.accept("first");
                if (!item.nulls_first) {
                    tokens_.expect("last");
                }
            }
            select_.order_by.push_back(std::move(item));
        } while (tokens_.accept(","));
    }

    Tokens tokens_;
    ExpressionParser parser_;
    Select select_;
};

} // namespace

Select parse(const Text& text) { return SelectParser(text).parse(); }

} // namespace texeldb::detail::sql
