#include "arrays/cf.hpp"
#include "tables/option_values.hpp"
#include "tables/readers.hpp"

namespace texeldb::datasets {
namespace {

bool is_given(const Option& option, const ReadOptions& given) {
    if (option.flag != nullptr) {
        return given.*option.flag;
    }
    return option.text != nullptr ? !(given.*option.text).empty() : !(given.*option.list).empty();
}

void refuse_file_options(const ReadOptions& given) {
    for (const Option& option : options()) {
        if (is_given(option, given) &&
            is_one_of(option.name, {"axis", "matrix", "format", "dataset", "skip", "header",
                                    "no-header", "separator", "decimal", "date-order", "unit-row",
                                    "drop-rows", "quotes", "defused", "encoding"})) {
            fail(ErrorKind::usage, "--{} is for files, and these columns are in memory",
                 option.name);
        }
    }
}

} // namespace

LoadedTable declare_variables(const std::vector<StoredColumn>& columns, const ReadOptions& options,
                              const std::vector<StoredColumn>& axes) {
    check_options(options);
    refuse_file_options(options);
    Contents contents{.options = options};
    cf::AttributesByColumn attributes;
    for (const StoredColumn& column : columns) {
        contents.columns.push_back(decode_values(column, cf::least_precision(options)));
        attributes[column.values.name()] = &column.attributes;
    }
    for (const StoredColumn& nodes : axes) {
        contents.axes.push_back(cf::decode_axis(nodes, contents.notes));
    }
    cf::interpret_columns(contents, attributes, !options.values.empty());
    return declare_table(options.table.empty() ? "table" : options.table, std::move(contents));
}

} // namespace texeldb::datasets
