#include "base/fail.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "column/identifiers.hpp"
#include "table/table_data.hpp"

#include <algorithm>

namespace texeldb {
namespace {

using detail::EnumWords;

constexpr EnumWords<TableKind, 5> kind_words{"kind", {"rows", "key", "range", "as-of", "grid"}};
constexpr EnumWords<Duplicates, 3> duplicates_words{"duplicates rule", {"refuse", "first", "last"}};
constexpr EnumWords<Overlap, 4> overlap_words{"overlap rule",
                                              {"refuse", "first", "last", "narrowest"}};
constexpr EnumWords<Method, 10> method_words{"method",
                                             {"nearest", "linear", "cubic", "pchip", "tetrahedral",
                                              "previous", "next", "akima", "makima", "quintic"}};
constexpr EnumWords<Edge, 4> edge_words{"edge", {"null", "clamp", "extrapolate", "wrap"}};
constexpr EnumWords<Precision, 5> precision_words{"precision", {"f32", "f64", "f16", "i16", "u8"}};
constexpr EnumWords<Spacing, 3> spacing_words{"spacing", {"uniform", "logarithmic", "uneven"}};

} // namespace

std::string to_string(TableKind kind) { return kind_words.word(kind); }
std::string to_string(Duplicates duplicates) { return duplicates_words.word(duplicates); }
std::string to_string(Overlap overlap) { return overlap_words.word(overlap); }
std::string to_string(Method method) { return method_words.word(method); }
std::string to_string(Edge edge) { return edge_words.word(edge); }
std::string to_string(Precision precision) { return precision_words.word(precision); }
std::string to_string(Spacing spacing) { return spacing_words.word(spacing); }

Duplicates parse_duplicates(std::string_view text) { return duplicates_words.parse(text); }
Overlap parse_overlap(std::string_view text) { return overlap_words.parse(text); }
Method parse_method(std::string_view text) { return method_words.parse(text); }
Edge parse_edge(std::string_view text) { return edge_words.parse(text); }
Precision parse_precision(std::string_view text) { return precision_words.parse(text); }

std::string describe_method(const TableDefinition& grid) {
    std::vector<std::string> parts;
    for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
        parts.push_back(grid.axes[axis].name + "=" + to_string(grid.method_of(axis)));
    }
    const auto has_own = [](const Axis& axis) { return axis.method.has_value(); };
    return std::ranges::any_of(grid.axes, has_own) ? detail::join(parts, ",")
                                                   : to_string(grid.method);
}

const std::string& Table::name() const { return data_->name; }
TableKind Table::kind() const { return data_->kind(); }
const TableDefinition& Table::definition() const { return data_->definition; }
std::size_t Table::rows() const { return data_->rows(); }
const std::vector<Column>& Table::columns() const { return data_->columns; }
std::vector<Parameter> Table::parameters() const { return data_->parameters(); }
Spacing Table::spacing(std::size_t axis) const { return data_->lattice.axes.at(axis).spacing; }
double Table::origin(std::size_t axis) const { return data_->lattice.axes.at(axis).origin; }
const std::vector<std::string>& Table::notes() const { return data_->notes; }

const Column& Table::column(std::string_view name) const {
    return *detail::at_place(fmt::format("table '{}'", data_->name),
                             [&] { return &data_->column(name); });
}

std::optional<Precision> Table::kept_as(std::string_view column) const {
    const detail::Coding* const coding = data_->coding_of(data_->column_index(column));
    return coding != nullptr ? std::optional(coding->width) : std::nullopt;
}

std::vector<std::string> Table::value_names() const {
    return detail::transformed(data_->value_columns(),
                               [&](std::size_t column) { return data_->columns[column].name(); });
}

namespace detail {

TableKind TableData::kind() const {
    if (!definition.axes.empty()) {
        return TableKind::grid;
    }
    if (!definition.low.empty() || !definition.high.empty()) {
        return TableKind::range;
    }
    if (!definition.asof.empty()) {
        return TableKind::asof;
    }
    return definition.key.empty() ? TableKind::rows : TableKind::key;
}

std::vector<std::string> TableData::column_names() const {
    return transformed(columns, &Column::name);
}

std::vector<std::string> TableData::axis_names() const {
    return transformed(definition.axes, &Axis::name);
}

std::size_t TableData::column_index(std::string_view column_name) const {
    const auto found = std::ranges::find(columns, column_name, &Column::name);
    return found != columns.end() ? static_cast<std::size_t>(found - columns.begin())
                                  : index_of_name(column_name, column_names(), "column");
}

std::size_t TableData::axis_index(std::string_view axis_name) const {
    return index_of_name(axis_name, axis_names(), "axis");
}

bool TableData::is_key(std::size_t column_number) const {
    return std::ranges::count(definition.key, columns[column_number].name()) != 0;
}

bool TableData::is_log_channel(std::size_t column_number) const {
    return std::ranges::count(definition.log_channels, columns[column_number].name()) != 0;
}

std::vector<std::size_t> TableData::value_columns() const {
    std::vector values = numbers_below<std::size_t>(columns.size());
    std::erase_if(values, [&](std::size_t number) { return is_key(number); });
    return values;
}

const Coding* TableData::coding_of(std::size_t column_number) const {
    const auto found = codings.find(columns[column_number].name());
    return found != codings.end() ? &found->second : nullptr;
}

std::vector<Column> split_keys(const TableData& table) {
    std::vector<Column> parts;
    for (const std::string& name : table.definition.key) {
        const Column& key = table.column(name);
        if (!is_128_bit(key.type().element)) {
            parts.push_back(key);
            continue;
        }
        for (const std::size_t half : {0U, 1U}) {
            std::vector<std::uint64_t> values(key.size());
            for (std::size_t row = 0; row < values.size(); ++row) {
                values[row] = Uint128::at(key.bytes().data(), row).half(half);
            }
            parts.emplace_back(name, std::move(values));
        }
    }
    return parts;
}

KeyIndex index_keys_of(const TableData& table) {
    const std::vector<Column> parts = split_keys(table);
    return index_keys(std::vector<ColumnView>(parts.begin(), parts.end()));
}

const Column& TableData::searched_column() const {
    return column(kind() == TableKind::range ? definition.low : definition.asof);
}

std::vector<Parameter> TableData::parameters() const {
    using Role = Parameter::Role;
    if (kind() == TableKind::rows) {
        return {{"row", Type::int64, Role::row}};
    }
    std::vector<Parameter> all;
    all.reserve(definition.key.size() + definition.axes.size() + 1);
    for (const std::string& key : definition.key) {
        all.push_back({key, column(key).type().element, Role::key});
    }
    if (kind() == TableKind::range || kind() == TableKind::asof) {
        const Type type = searched_column().type().element;
        const char* const in_range = type == Type::ip ? "address" : "value";
        all.push_back({kind() == TableKind::range ? in_range : definition.asof, type, Role::value});
    }
    for (const Axis& axis : definition.axes) {
        all.push_back({axis.name, real_type(), Role::coordinate});
    }
    return all;
}

std::string TableData::describe_key(std::size_t row) const {
    std::vector<std::string> parts;
    for (const std::string& name_of_key : definition.key) {
        const Column& key = column(name_of_key);
        const char* const quote = key.type() == Type::string ? "'" : "";
        parts.push_back(fmt::format("{} = {}{}{}", name_of_key, quote, key.format(row), quote));
    }
    return join(parts);
}

} // namespace detail
} // namespace texeldb
