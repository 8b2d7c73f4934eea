#include "common/names.hpp"

namespace texeldb::datasets {
namespace {

using Text = std::string_view;
using R = ReadOptions;

constexpr Option a_switch(Text name, bool R::* field, Text help) {
    return {.name = name, .value_name = "", .help = help, .flag = field};
}

constexpr Option a_value(Text name, Text value, std::string R::* field, Text help) {
    return {.name = name, .value_name = value, .help = help, .text = field};
}

constexpr Option repeated(Text name, Text value, Names R::* field, Text help) {
    return {.name = name, .value_name = value, .help = help, .list = field};
}

constexpr Option a_list(Text name, Text value, Names R::* field, Text help) {
    return {.name = name, .value_name = value, .help = help, .list = field, .split = true};
}

constexpr Option for_queries_too(Option option) {
    option.for_queries = true;
    return option;
}

constexpr std::array all_options{
    a_value("table", "NAME", &R::table, "the table's name; by default the file's stem"),
    a_list("values", "A,B", &R::values, "the columns or variables to keep; by default all"),
    for_queries_too(a_list("names", "A,B,C", &R::names, "name the columns, replacing any header")),
    a_list("type", "COL=TYPE", &R::type, "a column's type, such as string, int32, date, ip or hex"),
    repeated("unit", "COL=UNIT", &R::unit, "the unit of a column or axis"),

    a_list("key", "A[,B]", &R::key, "look rows up by these columns"),
    a_list("range", "LO,HI", &R::range, "look up the row with LO <= value <= HI"),
    a_value("cidr", "COL", &R::cidr, "look up the longest of these networks that holds an address"),
    a_switch("half-open", &R::half_open, "a range leaves out its upper bound"),
    a_value("asof", "COL", &R::asof, "look up the last row with COL <= value"),
    a_value("tolerance", "AGE", &R::tolerance,
            "the farthest as-of answer: a number, or a duration such as 30d, 12h or 90s"),
    a_value("duplicates", "first|last", &R::duplicates, "which of the rows with one key answers"),
    a_value("overlap", "first|last|narrowest", &R::overlap, "which of overlapping ranges answers"),

    a_list("axes", "X[,Y...]", &R::axes, "make a grid over these columns or arrays"),
    a_switch("sparse", &R::sparse, "with --axes, a node that no row gives is a missing value"),
    a_list("axis", "NAME=FIRST:LAST", &R::axis, "an even axis; once for each dimension"),
    a_switch("matrix", &R::matrix, "the first column and the first row are two axes"),
    a_list("edge", "[AXIS=]RULE", &R::edge,
           "beyond an axis: null, clamp, extrapolate or wrap[:PERIOD]"),
    a_value("method", "[AXIS=]METHOD,...", &R::method,
            "linear, nearest, previous, next, cubic, quintic, pchip, akima, makima or tetrahedral"),
    a_list("log", "NAME,...", &R::log, "interpolate in the logarithm of these axes or values"),
    a_list("inverse", "AXIS:CHANNEL", &R::inverse, "let AXIS be found from CHANNEL"),
    a_value("precision", "f64|f32|f16|i16|u8", &R::precision,
            "of grid values and of decimals; the integers get a scale"),

    a_value(
        "format", "FORMAT", &R::format,
        "text, xlsx, npy, npz, safetensors, hdf5, netcdf or cube; by default the content decides"),
    a_value("dataset", "PATH", &R::dataset, "the array or group to read, where there are several"),
    for_queries_too(
        a_value("sheet", "NAME|N", &R::sheet, "a workbook's sheet, by name or position from 1")),
    for_queries_too(
        a_value("cells", "RANGE", &R::cells, "the part of a sheet to read, such as B2:F90")),
    for_queries_too(repeated("missing", "VALUE", &R::missing, "a value that stands for null")),
    for_queries_too(a_value("skip", "LINES", &R::skip, "pass over the first lines of the file")),
    for_queries_too(a_switch("header", &R::header, "the first row names the columns")),
    for_queries_too(a_switch("no-header", &R::no_header, "the first row is data")),
    for_queries_too(a_switch("unit-row", &R::unit_row, "the row below the header gives units")),
    for_queries_too(a_list("drop-rows", "KIND,...", &R::drop_rows,
                           "leave out what look like totals, headers, comments; or all")),
    for_queries_too(a_list("keep-rows", "KIND,...", &R::keep_rows,
                           "read as data: totals, headers, comments, empty; or all")),
    for_queries_too(a_value("quotes", "csv|literal", &R::quotes,
                            "whether double quotes enclose cells, or are text like any other")),
    for_queries_too(
        a_switch("defused", &R::defused, "take off the apostrophe that guards a formula")),
    for_queries_too(a_value("separator", "SEP", &R::separator,
                            "comma, semicolon, tab, bar, space, none, or one character")),
    for_queries_too(a_value("decimal", "point|comma", &R::decimal,
                            "the decimal mark; the other one groups thousands")),
    for_queries_too(a_value("date-order", "dmy|mdy|ymd", &R::date_order, "how to read 01/02/2024")),
    for_queries_too(a_value("first-year", "YEAR", &R::first_year,
                            "two-digit years lie in the hundred years from this one")),
    for_queries_too(a_list("zone", "NAME=OFFSET", &R::zone,
                           "what a time zone's name stands for, as in CST=-06:00")),
    for_queries_too(a_value("encoding", "NAME", &R::encoding,
                            "of text that is not UTF-8, such as windows-1252 or shift_jis")),
};

} // namespace

Names split_items(Text text) {
    Names items(1);
    bool in_quotes = false;
    int depth = 0;
    while (!text.empty()) {
        if (in_quotes && take(text, R"("")")) {
            items.back() += '"';
        } else if (take(text, "\"")) {
            in_quotes = !in_quotes;
        } else if (!in_quotes && depth <= 0 && take(text, ",")) {
            items.emplace_back();
        } else {
            depth += text[0] == '(' && !in_quotes ? 1 : 0;
            depth -= text[0] == ')' && !in_quotes ? 1 : 0;
            items.back() += text[0];
            text.remove_prefix(1);
        }
    }
    return items;
}

void Option::set(ReadOptions& options, std::string_view value) const {
    if (flag != nullptr) {
        options.*flag = true;
    } else if (value.empty()) {
        fail(ErrorKind::usage, "--{} needs a value: {}", name, value_name);
    } else if (text != nullptr) {
        options.*text = value;
    } else if (!split) {
        (options.*list).emplace_back(value);
    } else {
        for (const std::string& item : split_items(value)) {
            if (trimmed(item).empty()) {
                fail(ErrorKind::usage, "--{} has an empty item in {}", name, excerpt(value));
            }
            (options.*list).emplace_back(trimmed(item));
        }
    }
}

std::span<const Option> options() { return all_options; }

} // namespace texeldb::datasets
