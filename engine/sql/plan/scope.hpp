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
    /// Columns that USING has made one with an earlier source's. Only a qualifier reaches them.
    std::vector<std::size_t> merged{};
};

struct ColumnPlace {
    static constexpr std::size_t rowid = ~std::size_t{0};

    std::size_t source = 0;
    std::size_t column = 0;
};

/// A bit for each source.
using SourceSet = std::uint64_t;

/// The sources in the order in which they are written, and the names of their columns.
class Scope {
public:
    Scope(Graph& graph, const Query& query)
        : graph_(graph), input_(query.input), input_name_(query.input_name) {}

    /// Gives the conditions that its USING stands for. The caller sets its `row`.
    std::vector<Expression> add(const FromItem& item);
    Source& source(std::size_t number) { return sources_[number]; }
    /// Names are sought among that many of the first sources, as in an ON clause.
    void show_first(std::size_t count) { visible_ = count; }
    [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }

    /// For a column or a starred one. Empty if its name is nobody's; refuses one that is ambiguous.
    [[nodiscard]] std::optional<ColumnPlace> find(const Expression& column) const;
    [[noreturn]] void refuse_unknown(const Expression& column) const;
    /// Null if every column in the expression is some source's.
    [[nodiscard]] const Expression* unknown_column_in(const Expression& expression) const;
    /// Those of its columns. Refuses an unknown one.
    [[nodiscard]] SourceSet sources_in(const Expression& expression) const;
    [[nodiscard]] std::vector<Expression> expand(const Expression& star) const;
    [[nodiscard]] const std::string& name_of(ColumnPlace place) const;
    [[nodiscard]] std::string unit_of(ColumnPlace place) const;

    Term term(ColumnPlace place, Span span);

private:
    [[nodiscard]] Source source_for(const TableReference& reference) const;
    [[nodiscard]] Expression column_at(ColumnPlace place, Span span) const;
    [[nodiscard]] bool is_merged(const Expression& column, ColumnPlace place) const;
    /// Those that the qualifier leaves to choose from.
    [[nodiscard]] std::vector<std::size_t> sources_for(const Expression& column) const;

    Graph& graph_;
    const Schema& input_;
    const std::string& input_name_;
    std::vector<Source> sources_;
    std::size_t visible_ = 0;
};

} // namespace texeldb::detail::sql
