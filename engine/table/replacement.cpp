#include "table/replacement.hpp"

#include "base/fail.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "column/decimals.hpp"
#include "column/exact.hpp"
#include "table/schema.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

Column without_loss(const Column& given, ColumnType type) {
    if (given.type().length != type.length) {
        fail(ErrorKind::data, "column '{}' holds {}, but was {}", given.name(),
             to_string(given.type()), to_string(type));
    }
    const Converted converted = convert(given, type.element);
    if (converted.worst_error > 0) {
        fail(ErrorKind::data,
             "column '{0}' holds {1}, which the table's {2} would round by up to {3:.3g}; round it "
             "to {2} yourself, if that is what you want",
             given.name(), to_string(given.type()), to_string(type), converted.worst_error);
    }
    return converted.column;
}

Column as_decimals(const Column& channel) {
    return Column(channel.name(), transformed(channel.values<float>(), as_written))
        .with_unit(channel.unit());
}

/// A tolerance counts in its column's own unit.
void rescale_tolerance(TableDefinition& rules, Type from, Type to) {
    if (rules.tolerance && is_time(from) && is_time(to)) {
        *rules.tolerance = *rules.tolerance * static_cast<double>(tick_nanoseconds(from)) /
                           static_cast<double>(tick_nanoseconds(to));
    }
}

void conform_axes(const TableDefinition& old, TableDefinition& rules) {
    rules.precision = old.precision;
    for (std::size_t i = 0; i < std::min(old.axes.size(), rules.axes.size()); ++i) {
        const Precision wanted = old.axes[i].precision;
        // A float32 node such as 0.1 also answers for the decimal, which in float64 it would not.
        const bool widens = wanted == Precision::f64 && rules.axes[i].precision == Precision::f32;
        const auto survives = [&](double node) {
            return (widens ? as_written(static_cast<float>(node)) : rounded(node, wanted)) == node;
        };
        if (std::ranges::all_of(rules.axes[i].nodes, survives)) {
            rules.axes[i].precision = wanted;
        }
    }
}

/// A table that was narrowed as the old one was brings its own scales. Any other must fit the old.
void keep_as_narrow(const TableData& old, const TableData& given, TableData& table) {
    for (const auto& [name, model] : old.codings) {
        const auto own = given.codings.find(name);
        const bool has_own = own != given.codings.end() && own->second.width == model.width;
        const std::optional<Coding> coding =
            coded_like(table.column(name), has_own ? own->second : model);
        if (!coding) {
            fail(ErrorKind::data,
                 "column '{0}' is kept as {1}, which would round the new values; give a table that "
                 "was made with the precision {1}, if that is what you want",
                 name, to_string(model.width));
        }
        table.codings[name] = *coding;
    }
}

TableData in_types_of(const TableData& old, const TableData& given) {
    TableData table{.name = given.name, .definition = given.definition};
    conform_axes(old.definition, table.definition);
    for (const Column& model : old.columns) {
        const Column& column = given.column(model.name());
        const bool widens_decimals =
            given.holds_decimals && column.type() == Type::float32 && model.type() == Type::float64;
        table.columns.push_back(widens_decimals ? as_decimals(column)
                                                : without_loss(column, model.type()));
        if (model.name() == given.definition.asof) {
            rescale_tolerance(table.definition, column.type().element, model.type().element);
        }
    }
    keep_as_narrow(old, given, table);
    return table;
}

void require_schema(const TableData& old, const TableData& given) {
    if (const std::string difference = schema_difference(old, given); !difference.empty()) {
        fail(ErrorKind::data, "an update must keep the schema, and {}", difference);
    }
}

std::vector<Column> split_into_channels(const Column& vectors) {
    const std::size_t length = vectors.type().length;
    return visit_storage(vectors.type().element, [&]<class Element>(Element) {
        return transformed(numbers_below<std::size_t>(length), [&](std::size_t channel) {
            const void* const all = vectors.bytes().data();
            std::vector<Element> values(vectors.size());
            for (std::size_t row = 0; row < values.size(); ++row) {
                values[row] = load<Element>(all, row * length + channel);
            }
            return with_values(vectors, vectors.type().element, SharedBytes::of(std::move(values)));
        });
    });
}

/// Everything in `rules` but the columns, which are in the table's own types.
TableBuilder builder_for(const std::string& name, const TableDefinition& rules) {
    TableBuilder builder(name);
    builder.key(rules.key).duplicates(rules.duplicates).asof(rules.asof);
    builder.range(rules.low, rules.high).half_open(rules.half_open).overlap(rules.overlap);
    builder.method(rules.method).precision(rules.precision);
    if (rules.tolerance) {
        builder.tolerance(*rules.tolerance);
    }
    std::ranges::for_each(rules.axes, [&](const Axis& axis) { builder.axis(axis); });
    std::ranges::for_each(rules.log_channels, [&](const auto& channel) { builder.log(channel); });
    std::ranges::for_each(rules.inverses, [&](const Inverse& each) { builder.inverse(each); });
    return builder;
}

} // namespace

Table conformed(const Table& old, const Table& given) {
    const TableData& model = *old.data();
    if (schema_difference(model, *given.data()).empty()) {
        return given;
    }
    if (old.kind() != given.kind() ||
        !std::ranges::is_permutation(model.column_names(), given.data()->column_names())) {
        require_schema(model, *given.data());
    }
    TableData table = in_types_of(model, *given.data());
    require_schema(model, table);
    return finish_table(std::move(table));
}

Table refilled(const Table& old, std::vector<Column> columns) {
    const std::vector<Column>& models = old.columns();
    if (old.kind() == TableKind::grid && columns.size() == 1 && columns[0].type().is_vector()) {
        columns = split_into_channels(columns[0]);
    }
    if (columns.size() != models.size()) {
        fail(ErrorKind::data, "table '{}' has the columns {}, but {} were given", old.name(),
             join(old.data()->column_names()), columns.size());
    }
    TableBuilder builder = builder_for(old.name(), old.definition());
    for (std::size_t i = 0; i < models.size(); ++i) {
        builder.add(at_place(fmt::format("table '{}'", old.name()), [&] {
            return without_loss(columns[i].with_name(models[i].name()), models[i].type())
                .with_unit(models[i].unit());
        }));
    }
    return conformed(old, builder.build());
}

} // namespace texeldb::detail
