#include <texeldb/declare.hpp>
#include <texeldb/variables.hpp>

namespace texeldb::datasets {
namespace {

std::vector<StoredColumn> without_attributes(std::vector<Column> columns) {
    std::vector<StoredColumn> stored;
    stored.reserve(columns.size());
    for (Column& column : columns) {
        stored.push_back({std::move(column)});
    }
    return stored;
}

} // namespace

LoadedTable declare_columns(std::vector<Column> columns, const ReadOptions& options,
                            const std::vector<Column>& axes) {
    return declare_variables(without_attributes(std::move(columns)), options,
                             without_attributes(axes));
}

} // namespace texeldb::datasets
