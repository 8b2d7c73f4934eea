#pragma once

#include "sql/plan/joins.hpp"

#include <deque>

namespace texeldb::detail::sql {

/// One column of the result.
struct Item {
    const Expression* expression = nullptr;
    std::string name{};
    std::string unit{};
};

/// Plans what every statement has: its sources, its joins and its filters.
class RowPlanner {
public:
    RowPlanner(const Select& select, Query& query, const std::vector<Table>& tables,
               Declarations& declarations);

    Graph graph;
    Typing typing;

    [[nodiscard]] const std::vector<Item>& items() const { return items_; }
    /// Adds the source's rowid as a last item.
    void add_row_ids();
    /// Calls a second `id` `id_2`, so that every column of the result can be asked for by name.
    void make_names_distinct();
    /// As `Query::sources` and `Query::mentions`.
    [[nodiscard]] std::optional<std::size_t> source_of(const Expression& expression) const;
    [[nodiscard]] const std::vector<std::size_t>& mentions() const { return mentions_; }

    /// The item that the expression names, if it is a name given with AS.
    [[nodiscard]] std::optional<std::size_t> item_named(const Expression& expression) const;
    /// The same, unless a column has that name.
    [[nodiscard]] std::optional<std::size_t> item_meant(const Expression& expression) const;
    /// The item that a bare number stands for.
    [[nodiscard]] std::optional<std::size_t> item_numbered(const Expression& expression) const;

    /// The value of an expression for each row. Unless it is part of an item, it may name items.
    Term bind(const Expression& expression, bool may_name_items);
    /// For a literal or a `?`.
    Count count(const Expression& expression);
    /// The steps, and then the sink.
    StatementPlan finish(Plan sink);

private:
    /// The names given with AS that differ at most in case, and their items.
    struct Aliases {
        std::vector<std::string> names;
        std::vector<std::size_t> items;
    };

    std::optional<Term> resolve(const Expression& expression);
    Term term_named(const Expression& expression);
    std::vector<Join> declare(const std::vector<FromItem>& from);
    void add_first(const Join& first, Query& query);
    void add_items(const std::vector<SelectItem>& items);
    [[nodiscard]] Item item_for(const Expression& expression) const;

    Scope scope_;
    Binder binder_;
    std::vector<std::size_t> mentions_;
    std::vector<NodeId> matches_; ///< Of the joins.
    std::vector<NodeId> conditions_;
    std::vector<Item> items_;
    std::map<std::string, Aliases> aliases_;
    std::deque<Expression> implied_; ///< What stars and USING stand for.
    std::size_t first_ = 0;          ///< The source whose rows are read in turn.
    bool may_name_items_ = false;
};

/// Adds a column to a plan's outputs.
void add_output(Plan& sink, Typing& typing, std::string name, const Term& term);

} // namespace texeldb::detail::sql
