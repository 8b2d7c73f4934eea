#include "base/text.hpp"
#include "columns.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "interrupt.hpp"
#include "recipe.hpp"
#include "shared_flags.hpp"

#include <algorithm>

namespace texeldb::cli {
namespace {

constexpr std::size_t block_rows = std::size_t{1} << 16;

/// For each axis, the coordinates of these consecutive nodes. The last axis varies fastest.
std::vector<Column> coordinates_of(const std::vector<Column>& axes, std::size_t first,
                                   std::size_t count) {
    std::vector<Column> coordinates(axes.size());
    std::size_t stride = 1;
    for (std::size_t i = axes.size(); i-- > 0;) {
        const Column& axis = axes[i];
        coordinates[i] = gather(
            axis, count, [&](std::size_t node) { return (first + node) / stride % axis.size(); });
        stride *= axis.size();
    }
    return coordinates;
}

/// A grid's axes go after its key columns, which come first, and before its channels.
template <class T, class Axes>
std::vector<T> with_axes(const Table& table, std::vector<T> columns, const Axes& axes) {
    const std::size_t keys = is_family(table) ? table.definition().key.size() : 0;
    columns.insert(columns.begin() + static_cast<std::ptrdiff_t>(keys), axes.begin(), axes.end());
    return columns;
}

/// Whether `pack --defused` would take an apostrophe off this text, if one stood before it.
bool may_be_defused(std::string_view text) {
    const std::size_t start = text.find_first_not_of('\'');
    return start != std::string_view::npos && text.find_first_of("=@+-\t\r", start) == start;
}

/// An apostrophe that only looks like one of the writer's gets another, and so survives.
std::string guarded(std::string_view text) {
    return (text.starts_with('\'') && may_be_defused(text) ? "'" : "") + std::string(text);
}

bool any_text(const ColumnView& column, bool (*test)(std::string_view)) {
    for (std::size_t row = 0; column.type() == Type::string && row < column.size(); ++row) {
        if (!column.is_null(row) && test(column.text(row))) {
            return true;
        }
    }
    return false;
}

Column guarded(const Column& column) {
    if (!any_text(column, [](std::string_view text) { return text.starts_with('\''); })) {
        return column;
    }
    const ColumnView view = column;
    std::vector<std::string> texts(view.size());
    for (std::size_t row = 0; row < texts.size(); ++row) {
        texts[row] = view.is_null(row) ? "" : guarded(view.text(row));
    }
    return {column.name(), ColumnView(texts).with_nulls(column.nulls())};
}

/// Empty for the formats that are not text.
std::string separator_of(const std::filesystem::path& file, const Arguments& arguments) {
    const std::string suffix = detail::lower_case(file.extension().string());
    const std::string format =
        arguments.value("output-format").value_or(suffix.empty() ? "csv" : suffix.substr(1));
    if (format == "tsv" || format == "tab") {
        return "tab";
    }
    return format == "csv" || format == "txt" ? "comma" : "";
}

Export plan_export(const Table& table, const Arguments& arguments) {
    const std::string file = output_file(arguments);
    Export plan{.file = file == "-" ? "FILE" : file,
                .names =
                    with_axes(table, names_of(table.columns()), names_of(table.definition().axes))};
    if (const auto separator = separator_of(file, arguments); !separator.empty()) {
        const auto is_at_risk = [](const ColumnView& each) {
            return any_text(each, may_be_defused);
        };
        plan.separator = separator;
        plan.defused = !arguments.has("raw-text") &&
                       (is_at_risk(plan.names) || std::ranges::any_of(table.columns(), is_at_risk));
    }
    return plan;
}

/// No command is offered that would give other answers.
void tell_recipe(const Table& table, const Export& exported) {
    const std::string rows = counted(table.rows(), "row");
    std::vector<std::string> shaped;
    std::vector<std::string> notes;
    for (const Axis& axis : table.definition().axes) {
        if (axis.input) {
            shaped.push_back(axis.name);
        }
        if (axis.time && !is_time(nodes_of(axis).type().element)) {
            notes.push_back(fmt::format(
                "axis '{}' is exported as numbers, so packed again it takes no dates", axis.name));
        }
    }
    for (const Column& column : table.columns()) {
        if (!exported.separator.empty() &&
            any_text(column, [](std::string_view text) { return text.empty(); })) {
            notes.push_back(fmt::format("the empty strings in '{}' are nulls in a text file; "
                                        "export to .npy or .h5 to keep them",
                                        column.name()));
        }
    }
    if (!shaped.empty()) {
        tell(printable(fmt::format("{}: the grid behind the input curves of {}. Rows cannot hold "
                                   "those, so no command packs this table again",
                                   rows, detail::join(shaped))));
        return;
    }
    tell(fmt::format("{}; to pack {} again:", rows, table.rows() == 1 ? "it" : "them"));
    tell(printable("  " + pack_recipe(table, exported)));
    tell_notes(notes);
}

void export_table(const Arguments& arguments) {
    const Pack pack = Pack::open(arguments.operands().front());
    const Table& table = chosen_table(pack, arguments);
    const Export plan = plan_export(table, arguments);
    std::vector<std::string> names = plan.names;
    for (std::string& name : names) {
        name = plan.defused ? guarded(name) : name;
    }
    datasets::ResultWriter writer = open_writer(arguments, std::move(names));

    std::vector<Column> axes;
    std::ranges::transform(table.definition().axes, std::back_inserter(axes), nodes_of);
    std::vector<Column> whole = table.columns();
    for (Column& column : whole) {
        column = with_missing_as_null(table, plan.defused ? guarded(column) : column);
    }

    std::size_t first = 0;
    do { // An empty table still tells the writer its types.
        const std::size_t count = std::min(block_rows, table.rows() - first);
        std::vector<ColumnView> columns;
        columns.reserve(whole.size());
        for (const Column& column : whole) {
            columns.push_back(ColumnView(column).slice(first, first + count));
        }
        const auto coordinates = coordinates_of(axes, first, count);
        writer.write(with_axes(table, std::move(columns), coordinates));
        interrupt::check();
        first += count;
    } while (first < table.rows());
    tell_notes(writer.finish());
    tell_recipe(table, plan);
}

} // namespace

Command export_command() {
    return {
        .name = "export",
        .summary = "Write a table out as CSV, .npy or HDF5",
        .operands = {"PACK"},
        .about = "A grid becomes one row for each node. Standard error gets the command that "
                 "packs the same table from the output again.",
        .groups = {{"Table", {table_flag()}}, write_flags()},
        .examples = {"texeldb export airports.texel -o airports.csv"},
        .run = export_table,
    };
}

} // namespace texeldb::cli
