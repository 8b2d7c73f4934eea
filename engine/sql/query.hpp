#pragma once

#include "plan/plan.hpp"
#include "sql/parse/text.hpp"

#include <texeldb/statement.hpp>

#include <map>
#include <set>

namespace texeldb::detail::sql {

/// What to say when one of a plan's checks fails.
struct Check {
    Span span{};
    std::string cause{};
    std::string hint{};
};

/// A plan, and what ties it to its statement.
struct StatementPlan {
    Plan plan{};
    std::vector<std::size_t> fields{}; ///< For each of the plan's inputs, which array it is.
    std::vector<Check> checks{};

    /// Whether it tells apart the strings of that input which the pack lacks.
    [[nodiscard]] bool needs_every_string(std::size_t input) const;
};

/// What a `Placeholder` holds: the value of a `?` in one type, or how that value fits the type.
struct Slot {
    enum class Part : std::uint8_t {
        operand, ///< To compute with. A value that the type cannot hold is an error.
        cast,    ///< The same, but a float type may round it.
        // To compare with: the parts of a `Floored`.
        floor,
        above,
        below_all,
        // The halves of 128 bits.
        high,
        low,
    };

    std::size_t parameter = 0;
    Type type = Type::int64;
    Part part = Part::operand;

    friend bool operator==(const Slot&, const Slot&) = default;
};

/// A number of rows: as written, or a parameter.
struct Count {
    std::uint64_t number = 0;
    std::optional<std::size_t> placeholder{};
};

struct Ordering {
    std::size_t output = 0;
    bool descending = false;
    bool nulls_first = false;
};

/// What is done to the result's rows once they are all there, in this order.
struct Arrangement {
    bool distinct = false;
    /// The last plan's outputs past the result's columns are only for this.
    std::vector<Ordering> order{};
    std::optional<Count> limit{};

    [[nodiscard]] bool is_empty() const { return !distinct && order.empty() && !limit; }
};

/// How an aggregating statement goes on from its groups.
struct Summary {
    std::vector<Span> aggregates{}; ///< Where each of the sink's is written.
    StatementPlan planned{};        ///< Its arrays are the keys, then the aggregates.
    /// An address or a UUID is grouped by as two keys, its halves. It replaces the first of them.
    std::map<std::size_t, Type> joined_keys{};
};

/// A statement, with every name and type settled.
struct Query {
    Text text;
    Schema input{};
    std::string input_name{};
    Schema result{};
    std::vector<std::string> units{}; ///< Of the result's columns.
    /// For each of those, the field of the input whose values it holds as they are.
    std::vector<std::optional<std::size_t>> sources{};
    std::vector<std::size_t> mentions{}; ///< How often each field of the input is named.
    std::set<std::size_t> matched{};     ///< As `Statement::matches_integer`.
    std::vector<ColumnType> parameters{};
    std::vector<Slot> slots{}; ///< First one for each parameter, in order, and then any others.
    std::vector<Span> placeholders{};
    /// The statement's strings that the pack lacks. Their codes follow the pack's.
    Dictionary literals{};
    std::optional<Count> rows{}; ///< Empty for `FROM input`.
    std::vector<std::string> joins{};
    StatementPlan planned{};
    std::optional<Summary> summary{};
    Arrangement arrangement{};

    /// Whether it gives no rows before it has seen all of its source's.
    [[nodiscard]] bool holds_rows() const { return summary || !arrangement.is_empty(); }
};

/// What a statement is planned from, besides the pack.
struct Request {
    std::string sql{};
    Schema input{};
    std::string input_name = "input";
    bool row_ids = false; ///< Adds the source's rowid to the result, as its last column.
};

Query plan_query(const Request& request, const std::vector<Table>& tables,
                 const Dictionary& dictionary);

/// The plan in words, a line for each step.
std::string describe(const Query& query, const std::vector<Table>& tables,
                     const Dictionary& dictionary);

} // namespace texeldb::detail::sql
