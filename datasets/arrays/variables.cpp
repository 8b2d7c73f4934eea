#include "arrays/cf.hpp"
#include "tables/format.hpp"
#include "tables/option_values.hpp"
#include "tables/readers.hpp"

namespace texeldb::datasets {

LoadedTable declare_variables(const std::vector<StoredColumn>& columns, const ReadOptions& options,
                              const std::vector<StoredColumn>& axes) {
    check_options(options);
    constexpr std::string_view source = "these columns are in memory";
    refuse_text_options(options, source);
    refuse_options(options, {"axis", "format", "dataset", "encoding"}, "files", source);
    Contents contents{.options = options};
    cf::AttributesByColumn attributes;
    for (const StoredColumn& column : columns) {
        contents.columns.push_back(cf::decode_for(contents, column));
        attributes[column.values.name()] = &column.attributes;
    }
    for (const StoredColumn& nodes : axes) {
        contents.axes.push_back(cf::decode_axis(nodes, contents.notes));
    }
    cf::interpret_columns(contents, attributes, !options.values.empty());
    return declare_table(options.table.empty() ? "table" : options.table, std::move(contents));
}

} // namespace texeldb::datasets
