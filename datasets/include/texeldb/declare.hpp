#pragma once

#include <texeldb/datasets.hpp>

namespace texeldb::datasets {

/// Makes a table of columns in memory, as `read_table` does of those in a file. `options.table`
/// names it, and the options that say how to read a file are refused.
///
/// With `axes`, each a column of nodes, it is a grid: `columns` are its channels, last axis varying
/// fastest. An axis's unit means what it does in netCDF, so a longitude round the globe wraps.
TEXELDB_API LoadedTable declare_columns(std::vector<Column> columns, const ReadOptions& options,
                                        const std::vector<Column>& axes = {});

} // namespace texeldb::datasets
