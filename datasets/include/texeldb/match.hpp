#pragma once

#include <texeldb/datasets.hpp>

namespace texeldb::datasets {

/// What is known about a column of queries before its values are read.
struct ColumnLabel {
    std::string name{}; ///< Empty if it has none. It may end in a unit: "Altitude (m)".
    std::string unit{}; ///< One that is given apart from the name.
};

/// Which columns hold what, as their positions.
struct Match {
    std::vector<std::size_t> parameters{}; ///< One for each value of a query, in the table's order.
    std::optional<std::size_t> weights{};  ///< For bags that have them.
};

/// Pairs columns of queries with a table's parameters, as `QueryReader` does for a file.
///
/// Names match in any letter case, with or without a unit, and "lat", "lon", "lng" and "long" stand
/// for latitude and longitude. Columns go by position only if `options.by_position` is set, if they
/// have no names, or if one is left over for one parameter. Anything else is an `ErrorKind::data`,
/// and so are units that disagree. Errors offer `by_position` under the name `way_out`.
TEXELDB_API Match match_columns(std::span<const ColumnLabel> columns, const Table& table,
                                const QueryOptions& options = {},
                                std::string_view way_out = "--by-position");

} // namespace texeldb::datasets
