#include "arrays/cf.hpp"
#include "tables/option_values.hpp"
#include "tables/readers.hpp"

#include <texeldb/declare.hpp>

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
            is_one_of(option.name,
                      {"axis", "matrix", "format", "dataset", "skip", "header", "no-header",
                       "separator", "decimal", "date-order", "encoding"})) {
            fail(ErrorKind::usage, "--{} is for files, and these columns are in memory",
                 option.name);
        }
    }
}

} // namespace

LoadedTable declare_columns(std::vector<Column> columns, const ReadOptions& options,
                            const std::vector<Column>& axes) {
    check_options(options);
    refuse_file_options(options);
    Contents contents{.columns = std::move(columns), .options = options};
    for (const Column& nodes : axes) {
        Axis& axis = contents.axes.emplace_back(axis_from(nodes));
        cf::interpret_axis(axis, {}, contents.notes);
    }
    return declare_table(options.table.empty() ? "table" : options.table, std::move(contents));
}

} // namespace texeldb::datasets
