#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/exact.hpp"
#include "table/grid/longitude.hpp"
#include "table/grid/node_rows.hpp"
#include "table/grid/precision.hpp"
#include "table/grid/smooth.hpp"
#include "table/lookup_columns.hpp"
#include "table/narrowing.hpp"
#include "table/networks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texeldb {
namespace {

using namespace detail;

/// Zero under every null and no mask without one, so that equal tables are equal bytes.
Column with_plain_nulls(const Column& column) {
    if (column.null_count() == 0) {
        return column.with_nulls(SharedBytes{});
    }
    std::vector values(column.bytes().begin(), column.bytes().end());
    std::vector<std::uint8_t> nulls(column.size());
    const std::size_t width = column.type().bytes();
    for (std::size_t row = 0; row < column.size(); ++row) {
        if (column.is_null(row)) {
            nulls[row] = 1;
            std::memset(&values[row * width], 0, width);
        }
    }
    return Column(column.name(), column.type(), SharedBytes::of(std::move(values)),
                  column.dictionary())
        .with_nulls(std::move(nulls))
        .with_unit(column.unit());
}

void convert_and_note(Column& column, Type target, std::vector<std::string>& notes) {
    const Converted converted = convert(column, target);
    if (converted.worst_error > 0) {
        notes.push_back(
            fmt::format("'{}' is rounded from {} to {}: worst error {:.3g} ({:.3g} relative)",
                        column.name(), to_string(column.type()), to_string(target),
                        converted.worst_error, converted.worst_relative));
    }
    column = converted.column;
}

template <class Real>
Column with_nan_for_null(const Column& channel) {
    std::vector<Real> values(channel.values<Real>().begin(), channel.values<Real>().end());
    for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = channel.is_null(row) ? std::numeric_limits<Real>::quiet_NaN() : values[row];
    }
    return Column(channel.name(), std::move(values)).with_unit(channel.unit());
}

void check_channel_types(const TableData& table) {
    for (const std::size_t number : table.value_columns()) {
        const Column& channel = table.columns[number];
        if (channel.type().is_vector() || !comparable(channel.type().element, Type::float64)) {
            fail(ErrorKind::data,
                 "column '{}' holds {}, but a grid's channels are single numbers; choose them "
                 "with --values",
                 channel.name(), to_string(channel.type()));
        }
    }
}

/// Only a precision that was asked for can round anything, so only that needs a note.
void convert_channels(TableData& table, bool pinned) {
    for (const std::size_t number : table.value_columns()) {
        Column& channel = table.columns[number];
        if (pinned) {
            convert_and_note(channel, table.real_type(), table.notes);
        } else {
            channel = convert(channel, table.real_type()).column;
        }
        if (!channel.nulls().empty()) {
            channel = channel.type() == Type::float32 ? with_nan_for_null<float>(channel)
                                                      : with_nan_for_null<double>(channel);
        }
    }
    std::ranges::stable_partition(table.columns, [&](const Column& column) {
        return std::ranges::count(table.definition.key, column.name()) != 0;
    });
}

/// Neither the nodes nor the values can tell a period: hours 0 to 23 may repeat after 23 or 24.
double period_of(const Axis& axis) {
    const double period = axis.period != 0 ? axis.period : full_turn(axis);
    if (period == 0) {
        fail(ErrorKind::usage, "axis '{0}' wraps, so it needs its period: --edge {0}=wrap:PERIOD",
             axis.name);
    }
    return period;
}

void review_seams(TableData& table) {
    for (std::size_t i = 0; i < table.lattice.axes.size(); ++i) {
        const Axis& axis = table.definition.axes[i];
        if (const auto clash = table.lattice.axes[i].clash) {
            fail(ErrorKind::data,
                 "axis '{}': {} and {} are one meridian but have different values, and {}; leave "
                 "one of them out",
                 axis.name, axis.nodes[clash->first], axis.nodes[clash->second],
                 allows_no_step(table.definition) ? "a spline over several axes can have no step"
                                                  : "a step gives a breakpoint only twice");
        }
        if (const auto east = table.lattice.axes[i].east_end) {
            table.notes.push_back(fmt::format(
                "'{}' is a longitude that runs across the seam and ends at {}", axis.name, *east));
        }
    }
}

} // namespace

TableBuilder::TableBuilder(std::string name)
    : name_(std::move(name)), row_namer_(name_row_by_number) {}

TableBuilder& TableBuilder::add(Column column) {
    columns_.push_back(std::move(column));
    return *this;
}

TableBuilder& TableBuilder::key(std::vector<std::string> columns) {
    definition_.key = std::move(columns);
    return *this;
}

TableBuilder& TableBuilder::duplicates(Duplicates rule) {
    definition_.duplicates = rule;
    return *this;
}

TableBuilder& TableBuilder::range(std::string low, std::string high) {
    definition_.low = std::move(low);
    definition_.high = std::move(high);
    return *this;
}

TableBuilder& TableBuilder::cidr(std::string column) {
    networks_ = std::move(column);
    return *this;
}

TableBuilder& TableBuilder::half_open(bool on) {
    definition_.half_open = on;
    return *this;
}

TableBuilder& TableBuilder::overlap(Overlap rule) {
    definition_.overlap = rule;
    return *this;
}

TableBuilder& TableBuilder::asof(std::string column) {
    definition_.asof = std::move(column);
    return *this;
}

TableBuilder& TableBuilder::tolerance(double oldest) {
    definition_.tolerance = oldest;
    return *this;
}

TableBuilder& TableBuilder::axis(Axis axis) {
    definition_.axes.push_back(std::move(axis));
    return *this;
}

TableBuilder& TableBuilder::axes(std::vector<std::string> columns) {
    axis_columns_ = std::move(columns);
    return *this;
}

TableBuilder& TableBuilder::sparse(bool on) {
    sparse_ = on;
    return *this;
}

TableBuilder& TableBuilder::method(Method method) {
    definition_.method = method;
    return *this;
}

TableBuilder& TableBuilder::method(std::string axis, Method method) {
    methods_.emplace_back(std::move(axis), method);
    return *this;
}

TableBuilder& TableBuilder::scaled(std::string channel, Precision width, double scale,
                                   double offset) {
    scales_.push_back({std::move(channel), width, scale, offset});
    return *this;
}

TableBuilder& TableBuilder::precision(Precision precision, std::vector<std::string> exempt) {
    precision_ = precision;
    exempt_ = std::move(exempt);
    return *this;
}

TableBuilder& TableBuilder::from_text(bool on) {
    from_text_ = on;
    return *this;
}

TableBuilder& TableBuilder::edge(std::string axis, Edge edge, double period) {
    edges_.push_back({std::move(axis), edge, period});
    return *this;
}

TableBuilder& TableBuilder::log(std::string axis_or_channel) {
    logs_.push_back(std::move(axis_or_channel));
    return *this;
}

TableBuilder& TableBuilder::inverse(Inverse inverse) {
    definition_.inverses.push_back(std::move(inverse));
    return *this;
}

TableBuilder& TableBuilder::name_rows(std::function<std::string(std::size_t)> namer) {
    row_namer_ = namer ? std::move(namer) : name_row_by_number;
    return *this;
}

/// Axes keep methods of their own only if those differ.
void TableBuilder::apply_methods(TableData& table) const {
    TableDefinition& rules = table.definition;
    for (const auto& [axis, method] : methods_) {
        rules.axes[table.axis_index(axis)].method = method;
    }
    const Method first = rules.method_of(0);
    const auto is_first = [&](const Axis& axis) {
        return axis.method.value_or(rules.method) == first;
    };
    rules.method = std::ranges::all_of(rules.axes, is_first) ? first : rules.method;
    for (Axis& axis : rules.axes) {
        axis.method = axis.method == rules.method ? std::nullopt : axis.method;
    }
}

void TableBuilder::apply_scales(TableData& table) const {
    const std::vector<std::size_t> channels = table.value_columns();
    const auto is_wide = [](const ScaleHint& hint) { return hint.width != Precision::u8; };
    const Precision width = std::ranges::any_of(scales_, is_wide) ? Precision::i16 : Precision::u8;
    for (const std::size_t number : channels) {
        const Column& channel = table.columns[number];
        const auto hint = std::ranges::find(scales_, channel.name(), &ScaleHint::channel);
        const auto coding = hint != scales_.end()
                                ? coded_like(channel, {width, hint->scale, hint->offset})
                                : std::nullopt;
        if (!coding) {
            table.codings.clear();
            return;
        }
        table.codings[channel.name()] = *coding;
    }
}

void TableBuilder::apply_edges(TableData& table) const {
    std::vector<Axis>& axes = table.definition.axes;
    for (const EdgeRule& rule : edges_) {
        const std::span chosen = rule.axis.empty()
                                     ? std::span(axes)
                                     : std::span(axes).subspan(table.axis_index(rule.axis), 1);
        for (Axis& axis : chosen) {
            (axis.input ? axis.input->edge : axis.edge) = rule.edge;
            axis.period = axis.input ? axis.period : rule.period;
        }
    }
    for (Axis& axis : axes) {
        axis.period = axis.edge == Edge::wrap ? period_of(axis) : 0;
    }
}

void TableBuilder::apply_logs(TableData& table) const {
    std::vector<std::string> names = table.axis_names();
    std::ranges::copy(table.column_names(), std::back_inserter(names));
    for (const std::string& name : logs_) {
        const std::size_t number = index_of_name(name, names, "axis or channel");
        if (number < table.definition.axes.size()) {
            table.definition.axes[number].log = true;
        } else {
            table.definition.log_channels.push_back(name);
        }
    }
}

void TableBuilder::shape_grid(TableData& table) const {
    check_channel_types(table);
    apply_methods(table);
    check_grid_shape(table);
    apply_edges(table);
    apply_logs(table);
    if (precision_ && is_narrow(*precision_)) {
        for (const std::size_t number : table.value_columns()) {
            Column& channel = table.columns[number];
            channel = with_nan_for_null<double>(convert(channel, Type::float64).column);
        }
        table.definition.precision = Precision::f32;
        narrow_values(table, *precision_, {});
    } else {
        table.definition.precision =
            precision_ ? *precision_ : lossless_precision(table, from_text_);
    }
    table.holds_decimals = from_text_ && !precision_ && table.real_type() == Type::float32;
    convert_channels(table, precision_.has_value());
    if (!precision_) {
        apply_scales(table);
    }
}

Table TableBuilder::build() const {
    return at_place(fmt::format("table '{}'", name_), [&] {
        TableData table{.name = name_, .definition = definition_, .columns = columns_};
        make_keys_whole(table, row_namer_);
        check_columns(table, row_namer_);
        std::ranges::transform(table.columns, table.columns.begin(), with_plain_nulls);
        if (!axis_columns_.empty()) {
            if (!definition_.axes.empty()) {
                fail(ErrorKind::usage, "its axes are given both as columns and as arrays");
            }
            arrange_node_rows(table, axis_columns_, sparse_, row_namer_);
        } else if (sparse_) {
            fail(ErrorKind::usage, "only a grid whose axes are columns can be sparse");
        }
        if (!networks_.empty()) {
            add_network_bounds(table, networks_, row_namer_);
        }
        if (table.kind() == TableKind::grid) {
            shape_grid(table);
        } else if (!edges_.empty() || !logs_.empty() || !methods_.empty()) {
            fail(ErrorKind::usage, "a method, an edge policy or a logarithm needs axes");
        } else if (precision_ && is_narrow(*precision_)) {
            narrow_values(table, *precision_, exempt_);
        }
        if (table.kind() == TableKind::range) {
            unify_bounds(table, row_namer_);
        }
        recode_strings(table, std::make_shared<Dictionary>());
        index_table(table, row_namer_);
        review_seams(table);
        return Table(std::make_shared<const TableData>(std::move(table)));
    });
}

} // namespace texeldb
