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
        select_.from = table();
        read_joins();
        if (tokens_.accept("where")) {
            select_.where = parser_.expression();
        }
        read_grouping();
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

    void read_joins() {
        while (tokens_.at("join") || tokens_.at("asof") || tokens_.at("left") ||
               tokens_.at("inner")) {
            if (select_.joins.size() == limits::joins) {
                tokens_.text().refuse(
                    tokens_.peek().span,
                    fmt::format("a statement has at most {} joins", limits::joins),
                    "pack tables that share a key as one");
            }
            JoinClause join{.asof = tokens_.accept("asof"), .left = tokens_.accept("left")};
            tokens_.accept(join.left ? "outer" : "inner");
            tokens_.expect("join");
            join.table = table();
            tokens_.expect("on");
            join.condition = parser_.expression();
            select_.joins.push_back(std::move(join));
        }
        if (tokens_.at(",")) {
            tokens_.text().refuse(tokens_.peek().span, "a cross join is not supported",
                                  "write JOIN table ON its key, range or rowid");
        }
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
                    "groups that it does not tell apart come in the order of their keys");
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
