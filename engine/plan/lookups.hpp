#pragma once

#include "plan/plan.hpp"

/// Plans for the calls on one table.
namespace texeldb::detail {

/// The table that a call is about.
struct Subject {
    const TableData& table;
    std::size_t number; ///< In its pack.
};

/// What the queries of a call stand for.
std::vector<Parameter> parameters_of(const TableData& table, bool by_row);

/// These look only at the types, lengths and masks of `arrays`.
Plan plan_lookup(const Subject& subject, std::span<const ColumnView> arrays,
                 const LookupOptions& options);
/// `arrays` are the ids and then, if `weighted`, the weights.
Plan plan_bags(const Subject& subject, std::span<const ColumnView> arrays, bool ragged,
               bool weighted, const BagOptions& options);

} // namespace texeldb::detail
