#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "table/narrowing.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
namespace {

void check_text(std::string_view what, const std::string& text) {
    if (text.size() > limits::name_bytes) {
        fail(ErrorKind::data, "{} is {} bytes long, over the limit of {}", what, text.size(),
             limits::name_bytes);
    }
    if (!is_utf8(text) || text.find('\0') != std::string::npos) {
        fail(ErrorKind::data, "{} is not UTF-8 text", what);
    }
}

void check_distinct_names(std::string_view what, std::vector<std::string> names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i].empty()) {
            fail(ErrorKind::data, "{} {} has no name", what, i + 1);
        }
        check_text(fmt::format("the name of {} {}", what, i + 1), names[i]);
    }
    std::ranges::sort(names);
    if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
        fail(ErrorKind::data, "{} '{}' is given twice", what, *twice);
    }
}

void check_names(const TableData& table) {
    if (table.name.empty()) {
        fail(ErrorKind::data, "a table needs a name");
    }
    check_text("its name", table.name);
    std::vector<std::string> names = table.column_names();
    for (const Axis& axis : table.definition.axes) {
        names.push_back(axis.name);
        check_text("a unit", axis.unit);
    }
    for (const Column& column : table.columns) {
        check_text("a unit", column.unit());
    }
    check_distinct_names(table.definition.axes.empty() ? "column" : "column or axis", names);
    check_distinct_names("key column", table.definition.key);
}

/// Codes and booleans are the only values whose bits can be invalid.
void check_values(const Column& column, const RowNamer& name_row) {
    if (column.type() != Type::string && column.type() != Type::boolean) {
        return;
    }
    const std::size_t limit = column.type() == Type::string ? column.dictionary()->size() : 2;
    const ColumnView view = column;
    for (std::size_t row = 0; row < column.size(); ++row) {
        if (integer_at(view, row) >= limit && !view.is_null(row)) {
            fail(ErrorKind::data, "{}: column '{}' holds {}, which is no valid {}", name_row(row),
                 column.name(), integer_at(view, row),
                 column.type() == Type::string ? "string code" : "boolean");
        }
    }
}

void check_key(const Column& key, const RowNamer& name_row) {
    if (key.type().is_vector() || is_float(key.type().element)) {
        fail(ErrorKind::data,
             "key column '{0}' holds {1}, but a key is an integer, a string, a date, a timestamp, "
             "an address or a UUID; to match it as text, use --type {0}=string",
             key.name(), to_string(key.type()));
    }
    const auto null = std::ranges::find_if(key.nulls(), std::identity{});
    if (null != key.nulls().end()) {
        fail(ErrorKind::data, "{}: key column '{}' is null; fill it in or remove the row",
             name_row(static_cast<std::size_t>(null - key.nulls().begin())), key.name());
    }
}

void check_kind(const TableData& table) {
    const TableDefinition& rules = table.definition;
    const TableKind kind = table.kind();
    const auto require = [&](bool holds, std::string_view what) {
        if (!holds) {
            fail(ErrorKind::usage, "{}, and this is a {} table", what, to_string(kind));
        }
    };
    const bool ranged = !rules.low.empty() || !rules.high.empty();
    require(kind == TableKind::range || !ranged, "a range does not combine with axes");
    require(kind == TableKind::asof || rules.asof.empty(),
            "as-of does not combine with a range or axes");
    require(kind == TableKind::range || !rules.half_open, "half-open needs a range");
    require(kind == TableKind::range || rules.overlap == Overlap::refuse,
            "an overlap rule needs a range");
    require(kind == TableKind::asof || !rules.tolerance, "a tolerance needs an as-of column");
    require(kind == TableKind::key || kind == TableKind::asof ||
                rules.overlap == Overlap::narrowest || rules.duplicates == Duplicates::refuse,
            "a duplicates rule needs a key or as-of table");
    require(kind == TableKind::grid || (rules.method == Method::linear &&
                                        rules.log_channels.empty() && rules.inverses.empty()),
            "a method, logarithm or inverse needs axes");
}

void refuse_duplicates(const TableData& table, const RowNamer& name_row) {
    const KeyIndex& keys = *table.keys;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::uint32_t first = keys.first_row_of_slot[keys.slot_of_row[row]];
        if (first != row) {
            fail(ErrorKind::data,
                 "{} and {} have the same key, {}; choose one with --duplicates first or last",
                 name_row(first), name_row(row), table.describe_key(row));
        }
    }
}

std::optional<AddressLine> address_line_of(const TableData& table) {
    const TableDefinition& rules = table.definition;
    if (table.kind() != TableKind::range || table.column(rules.low).type() != Type::ip ||
        table.column(rules.high).type() != Type::ip) {
        return std::nullopt;
    }
    return AddressLine(table.column(rules.low), table.column(rules.high), rules.half_open);
}

} // namespace

std::string name_row_by_number(std::size_t row) { return fmt::format("row {}", row); }

void check_columns(const TableData& table, const RowNamer& name_row) {
    if (table.columns.empty() || table.columns.size() > limits::columns) {
        fail(ErrorKind::data, "it has {} columns, but a table has 1 to {}", table.columns.size(),
             limits::columns);
    }
    if (table.rows() > limits::rows) {
        fail(ErrorKind::data, "its {} rows are over the limit of {}", table.rows(), limits::rows);
    }
    if (table.definition.key.size() > limits::key_columns) {
        fail(ErrorKind::data, "a key has at most {} columns", limits::key_columns);
    }
    check_names(table);
    for (const Column& column : table.columns) {
        if (column.size() != table.rows()) {
            fail(ErrorKind::data, "column '{}' has {} rows, but '{}' has {}", column.name(),
                 column.size(), table.columns[0].name(), table.rows());
        }
        check_values(column, name_row);
    }
    for (const std::string& key : table.definition.key) {
        check_key(table.column(key), name_row);
    }
}

void index_table(TableData& table, const RowNamer& name_row, StoredIndexes stored) {
    check_columns(table, name_row);
    check_kind(table);
    check_codings(table);
    table.key_parts = split_keys(table);
    if (!table.definition.key.empty()) {
        table.keys = index_keys(table.key_views(), std::move(stored.hash));
    }
    switch (table.kind()) {
    case TableKind::key:
        if (table.keys->has_duplicates && table.definition.duplicates == Duplicates::refuse) {
            refuse_duplicates(table, name_row);
        }
        break;
    case TableKind::range:
    case TableKind::asof:
        table.addresses = address_line_of(table);
        table.segments = make_segments(table, name_row, stored.order);
        break;
    case TableKind::grid:
        table.lattice = make_lattice(table);
        break;
    case TableKind::rows:
        break;
    }
    const bool needs_slots = table.kind() == TableKind::grid ||
                             (table.kind() == TableKind::key && table.keys->has_duplicates);
    if (table.keys && !needs_slots) {
        table.keys->slot_of_row = std::vector<std::uint32_t>();
    }
}

Table finish_table(TableData table, const RowNamer& name_row, StoredIndexes stored) {
    index_table(table, name_row, std::move(stored));
    return Table(std::make_shared<const TableData>(std::move(table)));
}

} // namespace texeldb::detail
