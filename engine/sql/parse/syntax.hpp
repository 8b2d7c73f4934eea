#pragma once

#include "sql/parse/text.hpp"

#include <texeldb/types.hpp>

#include <vector>

/// A statement as it was written, before any name is looked up.
namespace texeldb::detail::sql {

struct Name {
    std::string text{};
    Span span{};
};

struct Expression {
    enum class Kind : std::uint8_t {
        column,  ///< `name`, perhaps of the table `qualifier`.
        star,    ///< Perhaps of the table `qualifier`.
        starred, ///< One that a star or USING stands for: column `number` of source `source`.
        number,  ///< Spelt as `name`, with its sign.
        text,    ///< `name`.
        null,
        placeholder, ///< The one with that `number`, from 0.
        cast,        ///< To `type`. TRUE and DATE '…' are casts of text.
        operation,   ///< `name` is a symbol, or words such as "is null".
        call,        ///< Of `name`; `qualifier` is a channel after it.
        aggregate,   ///< `name` is in lower case. count(*) has no argument.
    };

    Kind kind = Kind::null;
    Span span{};
    Name name{};
    std::optional<Name> qualifier{};
    std::vector<Expression> arguments{};
    Type type = Type::int64;
    std::size_t number = 0;
    std::size_t source = 0;
    std::size_t depth = 1;
    bool has_aggregate = false;
    bool has_column = kind <= Kind::starred;

    [[nodiscard]] bool is_column() const { return kind == Kind::column || kind == Kind::starred; }
    [[nodiscard]] bool is(std::string_view operation) const {
        return kind == Kind::operation && name.text == operation;
    }
};

struct SelectItem {
    Expression expression;
    std::optional<Name> alias{};
};

struct TableReference {
    Name table{};
    bool quoted = false;
    std::optional<Name> alias{};
    std::optional<Expression> count{}; ///< Of range(n).
    std::optional<Name> column{};      ///< Of range(n) t(column).
};

/// A source after `FROM`: the first, one after a comma, or a joined one.
struct FromItem {
    TableReference table{};
    bool is_joined = false;
    bool asof = false;
    bool left = false;
    std::optional<Expression> condition{};
    std::vector<Name> shared{}; ///< The columns after USING.
    Span span{};                ///< Of its condition or, without one, of its name.
};

struct OrderItem {
    Expression expression;
    bool descending = false;
    bool nulls_first = false;
};

struct Select {
    bool distinct = false;
    std::vector<SelectItem> items{};
    std::vector<FromItem> from{};
    std::optional<Expression> where{};
    std::vector<Expression> group_by{};
    bool group_by_all = false;
    std::optional<Expression> having{};
    std::vector<OrderItem> order_by{};
    std::optional<Expression> limit{};
    std::vector<Span> placeholders{};
};

Select parse(const Text& text);

} // namespace texeldb::detail::sql
