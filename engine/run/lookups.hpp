#pragma once

#include "run/executor.hpp"

/// The calls on one table, as jobs. Each gives what `Result::note` says.
namespace texeldb::detail {

std::string run_lookup(const Executor& executor, std::size_t table, std::vector<Array> queries,
                       const LookupOptions& options, Destination destination);

std::string run_bags(const Executor& executor, std::size_t table, const BasicBags<Array>& bags,
                     const BagOptions& options, Destination destination);

} // namespace texeldb::detail
