#pragma once

#include "plan/report.hpp"
#include "run/statement/strings.hpp"
#include "sql/query.hpp"

#include <map>

namespace texeldb::detail::sql {

/// The groups of all of a run's batches so far. Codes and ranks hold only within a batch, so it
/// keeps the strings that it needs in a dictionary of its own.
class Totals {
public:
    explicit Totals(const Query& query);

    /// `ordered` has the code for each rank.
    void add(Groups batch, const Strings& strings, std::span<const std::uint32_t> ordered);

    /// The keys and then the aggregates.
    [[nodiscard]] std::vector<Column> arrays() const;

private:
    using Aggregate = GroupSink::Aggregate;
    using Codes = std::vector<std::uint32_t>; ///< One for each group, or `no_row`.

    [[nodiscard]] Codes extreme_strings(const Groups& batch, const Aggregate& aggregate,
                                        const Strings& strings,
                                        std::span<const std::uint32_t> ordered);
    void offer_strings(std::size_t aggregate, const Codes& offered,
                       std::span<const std::uint32_t> groups);
    [[nodiscard]] Datum sum_of(std::size_t aggregate, std::size_t group, std::uint64_t count) const;
    [[nodiscard]] Datum value_of(std::size_t aggregate, std::size_t group) const;
    template <class ValueOf>
    [[nodiscard]] Column column_of(Type type, const ValueOf& value_of_group) const;

    const Query& query_;
    const Plan& plan_;
    const GroupSink& sink_;
    Groups groups_;
    std::shared_ptr<Dictionary> strings_;
    std::map<std::size_t, Codes> best_strings_; ///< For each aggregate that gives strings.
};

/// Whether groups that are in the order of their keys are the summary's rows, all and in order.
bool keeps_key_order(const Query& query);

} // namespace texeldb::detail::sql
