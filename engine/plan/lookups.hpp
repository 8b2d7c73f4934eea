#pragma once

#include "plan/adapter.hpp"

namespace texeldb::detail {

/// A plan, and the way from the caller's arrays to its inputs.
struct Request {
    Plan plan;
    InputAdapter adapter;
};

/// The table that a call is about.
struct Subject {
    const TableData& table;
    std::size_t number; ///< In its pack.
    std::shared_ptr<const Dictionary> dictionary;
};

/// What the queries of a call stand for.
std::vector<Parameter> parameters_of(const TableData& table, bool by_row);

/// These look only at the types and lengths of `arrays`. With `row_numbers`, they are the last
/// output.
Request request_lookup(const Subject& subject, std::span<const ColumnView> arrays,
                       const LookupOptions& options);
/// `arrays` are the ids and then, if `weighted`, the weights.
Request request_bags(const Subject& subject, std::span<const ColumnView> arrays,
                     std::optional<Type> offsets, bool weighted, const BagOptions& options);

} // namespace texeldb::detail
