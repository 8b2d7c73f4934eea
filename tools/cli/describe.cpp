#include "describe.hpp"

#include "base/text.hpp"
#include "columns.hpp"
#include "console.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace texeldb::cli {
namespace {

using detail::format_bytes;
using detail::join;

std::string size_in_words(const Table& table) {
    if (table.kind() != TableKind::grid) {
        return counted(table.rows(), "row");
    }
    const std::vector<Axis>& axes = table.definition().axes;
    std::vector<std::string> counts;
    counts.reserve(axes.size());
    for (const Axis& axis : axes) {
        counts.push_back(std::to_string(axis.nodes.size()));
    }
    return (axes.size() > 1 ? join(counts, " x ") + " = " : "") + counted(table.rows(), "node");
}

/// How a query finds its answer, a rule to a line.
std::vector<TextRow> rules_of(const Table& table) {
    const TableDefinition& definition = table.definition();
    std::vector<TextRow> rules;
    if (table.kind() == TableKind::rows) {
        rules.push_back({"query", "a row number, from 0"});
    }
    if (!definition.key.empty()) {
        rules.push_back({"key", join(definition.key)});
    }
    if (table.kind() == TableKind::range) {
        rules.push_back({"range", fmt::format("{} <= value {} {}", definition.low,
                                              definition.half_open ? "<" : "<=", definition.high)});
    }
    if (table.kind() == TableKind::asof) {
        rules.push_back({"as of", definition.asof});
    }
    if (definition.tolerance) {
        rules.push_back({"tolerance", spelling_of_tolerance(table)});
    }
    if (definition.duplicates != Duplicates::refuse) {
        rules.push_back({"duplicates", to_string(definition.duplicates)});
    }
    if (definition.overlap != Overlap::refuse) {
        rules.push_back({"overlap", to_string(definition.overlap)});
    }
    if (table.kind() == TableKind::grid) {
        rules.push_back({"method", fmt::format("{}, in {}", describe_method(definition),
                                               to_string(definition.precision))});
    }
    for (const Column& column : table.columns()) {
        if (const auto narrow = table.kept_as(column.name())) {
            rules.push_back({"kept as", to_string(*narrow)});
            break; // All that are narrow are so alike.
        }
    }
    for (const Inverse& inverse : definition.inverses) {
        rules.push_back({"inverse", fmt::format("{} from {}", inverse.axis, inverse.channel)});
    }
    return rules;
}

std::string remarks_on(const Table& table, std::size_t index) {
    const Axis& axis = table.definition().axes[index];
    std::vector<std::string> remarks;
    if (axis.log) {
        remarks.emplace_back("interpolated in its logarithm");
    }
    if (axis.precision == Precision::f32) {
        remarks.emplace_back("given in float32");
    }
    if (table.origin(index) != 0) {
        remarks.push_back(fmt::format("origin {}", table.origin(index)));
    }
    if (axis.time) {
        remarks.emplace_back("takes dates and timestamps too");
    }
    if (axis.input) {
        remarks.push_back(fmt::format(
            "input curve of {} from {} to {}, edge {}", counted(axis.input->from.size(), "point"),
            axis.input->from.front(), axis.input->from.back(), to_string(axis.input->edge)));
    }
    return join(remarks, "; ");
}

std::string axis_list(const Table& table) {
    std::vector<TextRow> rows{{"axis", "nodes", "from", "to", "unit", "spacing", "edge", ""}};
    const std::vector<Axis>& axes = table.definition().axes;
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const Axis& axis = axes[i];
        const auto [first, last] = ends_of(table, axis);
        rows.push_back({axis.name, std::to_string(axis.nodes.size()), fmt::format("{}", first),
                        fmt::format("{}", last), axis.unit, to_string(table.spacing(i)),
                        axis.edge == Edge::wrap ? fmt::format("wrap, period {}", axis.period)
                                                : to_string(axis.edge),
                        remarks_on(table, i)});
    }
    return aligned(rows, true);
}

std::string column_list(const Table& table, const TablePlacement* placement) {
    const bool grid = table.kind() == TableKind::grid;
    std::vector<TextRow> rows{{grid && !is_family(table) ? "channel" : "column", "type", "unit",
                               grid ? "missing" : "nulls", "identifier", ""}};
    for (std::size_t i = 0; i < table.columns().size(); ++i) {
        const Column& column = table.columns()[i];
        const std::size_t nulls = with_missing_as_null(table, column).null_count();
        rows.push_back(
            {column.name(), to_string(column.type()), column.unit(),
             nulls != 0 ? std::to_string(nulls) : "",
             placement != nullptr ? placement->column_identifiers.at(i) : "",
             is_logarithmic(table, column.name()) ? "interpolated in its logarithm" : ""});
    }
    return aligned(rows, true);
}

std::string accessors_of(const Table& table, const std::string& identifier) {
    if (table.kind() == TableKind::grid) {
        return fmt::format("{0}_interpolate, returning {0}_row", identifier);
    }
    return table.kind() == TableKind::rows
               ? fmt::format("{0}_at, returning {0}_row", identifier)
               : fmt::format("{0}_find and {0}_at, returning {0}_row", identifier);
}

} // namespace

std::string describe(const Table& table, const TablePlacement* placement) {
    std::vector<TextRow> facts{
        {"kind", is_family(table) ? "grid, a curve for each key" : to_string(table.kind())},
        {"size", size_in_words(table)}};
    std::ranges::move(rules_of(table), std::back_inserter(facts));
    if (placement != nullptr) {
        facts.push_back({"on a device", format_bytes(static_cast<double>(placement->bytes)) +
                                            "; layout: " + placement->layout});
        facts.push_back({"in a kernel", accessors_of(table, placement->identifier)});
    }
    std::string text = fmt::format("table {}\n{}", printable(table.name()), aligned(facts));
    for (const std::string& list : {axis_list(table), column_list(table, placement)}) {
        text += list.empty() ? "" : '\n' + list;
    }
    return text;
}

std::string describe(const Pack& pack) {
    const PackFile& file = pack.file().value();
    return fmt::format(
        "{}, {}, {}, format {}, checksum {:016x}", counted(pack.tables().size(), "table"),
        counted(pack.dictionary().size(), "string"), format_bytes(static_cast<double>(file.bytes)),
        file.format_version, file.checksum);
}

bool is_family(const Table& table) {
    return table.kind() == TableKind::grid && !table.definition().key.empty();
}

bool is_key(const Table& table, const std::string& column) {
    return std::ranges::count(table.definition().key, column) != 0;
}

bool is_logarithmic(const Table& table, const std::string& channel) {
    return std::ranges::count(table.definition().log_channels, channel) != 0;
}

std::pair<double, double> ends_of(const Table& table, const Axis& axis) {
    if (is_family(table)) {
        const auto [least, greatest] = std::ranges::minmax(axis.nodes);
        return {least, greatest};
    }
    return {axis.nodes.front(), axis.nodes.back()};
}

std::string spelling_of(const Inverse& inverse) { return inverse.axis + ':' + inverse.channel; }

std::string spelling_of_tolerance(const Table& table) {
    const double tolerance = table.definition().tolerance.value();
    switch (table.column(table.definition().asof).type().element) {
    case Type::date:
        return fmt::format("{}d", tolerance);
    case Type::timestamp:
        return fmt::format("{}s", tolerance / 1e6);
    case Type::timestamp_ns:
        return fmt::format("{}ns", tolerance);
    default:
        return fmt::format("{}", tolerance);
    }
}

std::string iso_8601(Timestamp time) { return ColumnView(Type::timestamp, &time, 1).format(0); }

std::vector<std::string> names_of(const std::vector<Column>& columns) {
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), &Column::name);
    return names;
}

std::vector<std::string> names_of(const std::vector<Axis>& axes) {
    std::vector<std::string> names(axes.size());
    std::ranges::transform(axes, names.begin(), &Axis::name);
    return names;
}

std::vector<std::string> names_of(const std::vector<Table>& tables) {
    std::vector<std::string> names(tables.size());
    std::ranges::transform(tables, names.begin(), &Table::name);
    return names;
}

} // namespace texeldb::cli
