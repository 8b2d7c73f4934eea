#pragma once

#include "plan/report.hpp"
#include "run/statement/strings.hpp"
#include "sql/query.hpp"

namespace texeldb::detail::sql {

/// The groups of all of a run's batches so far. Codes and ranks hold only within a batch, so it
/// keeps the strings that it needs in a dictionary of its own.
class Totals {
public:
    explicit Totals(const Query& query);

    /// `ordered` has the code for each rank.
    void add(const Groups& batch, const Strings& strings, std::span<const std::uint32_t> ordered);

    [[nodiscard]] std::size_t size() const { return groups_.size(); }
    /// The keys and then the aggregates, with the groups in the order of their keys.
    [[nodiscard]] std::vector<Column> arrays() const;

private:
    void offer_string(Accumulator& held, MeasureKind kind, std::string_view text);
    [[nodiscard]] Datum value_of(const Aggregate& aggregate,
                                 std::span<const Accumulator> measures) const;
    template <class ValueOf>
    [[nodiscard]] Column column_of(Type type, const ValueOf& value_of_group) const;

    const Query& query_;
    const Plan& plan_;
    Groups groups_;
    std::shared_ptr<Dictionary> strings_;
};

/// Puts the rows in that order. Those that it does not tell apart keep theirs.
std::vector<Column> ordered_rows(std::span<const Column> columns, std::span<const Ordering> order,
                                 std::size_t limit);

} // namespace texeldb::detail::sql
