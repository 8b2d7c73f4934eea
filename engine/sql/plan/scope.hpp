#pragma once

#include "sql/parse/syntax.hpp"
#include "sql/plan/typing.hpp"

namespace texeldb::detail::sql {

/// The input, a range or a table, as `FROM` or a join brings it in.
struct Source {
    enum class Kind : std::uint8_t { input, range, table };

    Kind kind = Kind::input;
    std::string name{};
    std::vector<std::string> columns{};
    std::size_t table = 0;
    NodeId row = 0; ///< A table's `Match`, or else the `Position`.
};

struct ColumnPlace {
    static constexpr std::size_t rowid = ~std::size_t{0};

    std::size_t source = 0;
    std::size_t column = 0;
};

/// The sources so far, and the names of their columns.
class Scope {
public:
    Scope(Graph& graph, const Schema& input) : graph_(graph), input_(input) {}

    /// The caller sets its `row`.
    Source& add(const TableReference& reference);
    [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }

    /// For a column or a starred one. Empty if its name is nobody's; refuses one that is ambiguous.
    [[nodiscard]] std::optional<ColumnPlace> find(const Expression& column) const;
    [[noreturn]] void refuse_unknown(const Expression& column) const;
    /// Whether any column in the expression is of that source.
    [[nodiscard]] bool mentions(const Expression& expression, std::size_t source) const;
    [[nodiscard]] std::vector<Expression> expand(const Expression& star) const;
    [[nodiscard]] const std::string& name_of(ColumnPlace place) const;
    [[nodiscard]] std::string unit_of(ColumnPlace place) const;

    Term term(ColumnPlace place, Span span);

private:
    [[nodiscard]] Source source_for(const TableReference& reference) const;
    /// Those that the qualifier leaves to choose from.
    [[nodiscard]] std::vector<std::size_t> sources_for(const Expression& column) const;

    Graph& graph_;
    const Schema& input_;
    std::vector<Source> sources_;
};

} // namespace texeldb::detail::sql
