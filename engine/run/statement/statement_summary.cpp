// The end of a run that has groups: from their totals to the result's rows.

#include "base/lists.hpp"
#include "column/identifiers.hpp"
#include "run/statement/statement_run.hpp"

#include <algorithm>

namespace texeldb::detail {

std::vector<Column> StatementRun::totals_in_key_order() const {
    const auto download = [&](const DeviceColumn& column) {
        const Column copy = executor_->download(column, 0, column.size);
        return copy.type() == Type::string ? bound_.strings.decoded(copy) : copy;
    };
    std::vector<Column> totals =
        resident_.columns.empty() ? totals_->arrays() : transformed(resident_.columns, download);
    if (is_in_key_order()) {
        return totals;
    }
    std::vector<sql::Ordering> by_keys(query_.planned.plan.groups->keys.size());
    for (std::size_t part = 0; part < by_keys.size(); ++part) {
        by_keys[part].output = part;
    }
    return sql::ordered_rows(totals, by_keys, ~std::size_t{0});
}

std::vector<Column> StatementRun::summarise() {
    const sql::Summary& summary = *query_.summary;
    std::vector<Column> totals = totals_in_key_order();
    for (const auto& [key, type] : summary.joined_keys) {
        totals[key] = from_halves(totals[key], totals[key + 1], type);
    }
    const std::size_t groups = totals.empty() ? 1 : totals[0].size();
    std::vector<Array> arrays;
    for (const std::size_t field : summary.planned.fields) {
        arrays.emplace_back(totals[field]);
    }
    Step step = step_for(summary.planned, std::move(arrays), groups);
    step.job.stays_on_host = true;
    Result rows;
    execute(summary.planned, step, &rows);
    return decoded(std::move(rows.columns), step);
}

/// The device orders strings by their codes.
bool StatementRun::is_in_key_order() const {
    const auto holds_strings = [](const DeviceColumn& each) { return each.type == Type::string; };
    return resident_.are_ordered && !resident_.columns.empty() &&
           std::ranges::none_of(resident_.columns, holds_strings);
}

bool StatementRun::can_summarise_on_device() const {
    return is_in_key_order() && bound_.strings.only_the_packs() && sql::keeps_key_order(query_) &&
           query_.summary->joined_keys.empty() &&
           executor_->obstacle(query_.summary->planned.plan).empty();
}

std::size_t StatementRun::summarise_on_device(DeviceResult& result,
                                              const std::vector<Array>& input) {
    const sql::StatementPlan& planned = query_.summary->planned;
    std::vector<Array> arrays;
    for (const std::size_t field : planned.fields) {
        arrays.emplace_back(resident_.columns[field]);
    }
    Step step = step_for(planned, std::move(arrays), resident_.columns[0].size);
    // The plan does not read these, but the result may no more overwrite them than any other's.
    std::ranges::copy(input, std::back_inserter(step.job.arrays));
    step.job.cuda = options_.cuda;
    for (const DeviceColumn& column : resident_.columns) {
        step.job.borrowed.insert(step.job.borrowed.end(), {column.values, column.nulls});
    }
    std::erase(step.job.borrowed, Buffer());
    return execute(planned, step, &result).rows;
}

} // namespace texeldb::detail
