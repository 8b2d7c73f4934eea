#include "plan/lookups.hpp"

#include "base/fail.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "plan/arguments.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

void check_lengths(std::span<const ColumnView> arrays, const std::vector<Parameter>& parameters,
                   bool weighted) {
    std::vector<std::string> names = transformed(parameters, &Parameter::name);
    const std::size_t given = arrays.size() - (weighted ? 1 : 0);
    if (given != names.size()) {
        fail(ErrorKind::data, "a query has {} column{} ({}), but {} were given", names.size(),
             names.size() == 1 ? "" : "s", join(names), given);
    }
    names.emplace_back("weights");
    for (std::size_t i = 1; i < arrays.size(); ++i) {
        if (arrays[i].size() != arrays[0].size()) {
            fail(ErrorKind::data, "query column '{}' has {} rows, but '{}' has {}", names[i],
                 arrays[i].size(), names[0], arrays[0].size());
        }
    }
}

std::vector<std::size_t> chosen_columns(const TableData& table,
                                        const std::vector<std::string>& names, bool by_row) {
    if (!names.empty()) {
        return transformed(names, [&](const auto& name) { return table.column_index(name); });
    }
    return by_row ? numbers_below<std::size_t>(table.columns.size()) : table.value_columns();
}

NodeId add_match(Plan& plan, const Subject& subject, std::span<const ColumnView> arrays,
                 const LookupOptions& options) {
    Match match{.table = subject.number,
                .by_row = options.by_row || subject.table.kind() == TableKind::rows,
                .direction = options.direction,
                .exact = options.exact};
    const std::vector<Parameter> parameters = parameters_of(subject.table, options.by_row);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Sought added =
            add_argument(plan, subject.table, parameters[i], arrays[i], options.direction);
        std::ranges::copy(added.values, std::back_inserter(match.arguments));
        match.lean = added.lean;
    }
    const NodeId node = plan.add({match, Type::uint32});
    plan.masks = {node};
    return node;
}

void add_cell(Plan& plan, const TableData& table, NodeId match, std::size_t number, Type result) {
    const Column& column = table.columns[number];
    const NodeId cell = plan.add({Cell{match, number}, column.type()});
    const bool is_sum = plan.bags && plan.bags->reduction == Reduction::sum;
    plan.add_output(column.name(), cell, {result, column.type().length},
                    column.nulls().empty() || is_sum ? match : cell);
    plan.outputs.back().unit = column.unit();
}

void add_row(Plan& plan, const Subject& subject, std::span<const ColumnView> arrays,
             const LookupOptions& options) {
    const TableData& table = subject.table;
    const NodeId match = add_match(plan, subject, arrays, options);
    for (const std::size_t column : chosen_columns(table, options.columns, options.by_row)) {
        if (options.values) {
            add_cell(plan, table, match, column, table.columns[column].type().element);
        }
    }
    if (options.row_numbers) {
        plan.add_output("row", match, Type::uint32, match);
        plan.ends_with_rows = true;
    }
}

std::vector<NodeId> add_grid_argument(Plan& plan, const Subject& subject,
                                      const Parameter& parameter, const ColumnView& given) {
    const TableData& grid = subject.table;
    std::vector<NodeId> nodes = add_argument(plan, grid, parameter, given).values;
    if (parameter.role == Parameter::Role::coordinate) {
        const std::size_t axis = grid.axis_index(parameter.name);
        if (Coordinate::is_needed(grid, axis, given.type().element)) {
            return {plan.add({Coordinate{subject.number, axis, nodes[0]}, Type::float64})};
        }
    }
    return nodes;
}

/// With `inverted`, that parameter gives a channel's value instead of a coordinate.
std::vector<NodeId> add_grid_arguments(Plan& plan, const Subject& subject,
                                       std::span<const ColumnView> arrays,
                                       const Inverse* inverted) {
    std::vector<NodeId> arguments;
    for (const Parameter& parameter : subject.table.parameters()) {
        const ColumnView& given = arrays[plan.inputs.size()];
        if (inverted != nullptr && parameter.name == inverted->axis) {
            arguments.push_back(
                add_numbers(plan, inverted->channel, subject.table.real_type(), given));
        } else {
            std::ranges::copy(add_grid_argument(plan, subject, parameter, given),
                              std::back_inserter(arguments));
        }
    }
    return arguments;
}

void add_inversion(Plan& plan, const Subject& subject, std::span<const ColumnView> arrays,
                   const LookupOptions& options) {
    const TableData& table = subject.table;
    const Inverse& inverse = *options.inverse;
    const auto& declared = table.definition.inverses;
    const auto found = std::ranges::find(declared, inverse);
    if (found == declared.end()) {
        fail(ErrorKind::data,
             "it has no inverse that gives '{0}' from '{1}'; pack it with --inverse {0}:{1}",
             inverse.axis, inverse.channel);
    }
    if (options.gradient || !options.columns.empty()) {
        fail(ErrorKind::usage, "an inverse gives its axis alone, without channels or a gradient");
    }
    const NodeId node =
        plan.add({Inversion{subject.number, add_grid_arguments(plan, subject, arrays, &inverse),
                            static_cast<std::size_t>(found - declared.begin())},
                  table.real_type()});
    plan.masks = {node};
    if (options.values) {
        plan.add_output(inverse.axis, node, table.real_type(), node);
    }
}

void add_sample(Plan& plan, const Subject& subject, std::span<const ColumnView> arrays,
                const LookupOptions& options) {
    const TableData& table = subject.table;
    const Type real = table.real_type();
    const NodeId sample = plan.add(
        {Sample{subject.number, add_grid_arguments(plan, subject, arrays, nullptr)}, real});
    plan.masks = {sample};
    const std::vector<std::size_t> channels = chosen_columns(table, options.columns, false);
    for (const std::size_t column : channels) {
        const std::string& name = table.columns[column].name();
        if (table.is_key(column)) {
            fail(ErrorKind::data, "'{}' is its key, not one of its channels", name);
        }
        if (options.values) {
            const NodeId node = plan.add({Channel{sample, column}, real});
            plan.add_output(name, node, real, table.lattice.has_holes[column] ? node : sample);
            plan.outputs.back().unit = table.columns[column].unit();
        }
    }
    const std::size_t axes = options.gradient ? table.definition.axes.size() : 0;
    for (const std::size_t column : channels) {
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const NodeId node = plan.add({Channel{sample, column, axis}, real});
            plan.add_output(fmt::format("d{}/d{}", table.columns[column].name(),
                                        table.definition.axes[axis].name),
                            node, real, node);
        }
    }
}

/// Empty if the reduction does not apply to the type.
std::optional<Type> reduced_type(Type type, Reduction reduction, bool weighted) {
    if (type == Type::string || is_128_bit(type)) {
        return std::nullopt;
    }
    if (reduction == Reduction::min || reduction == Reduction::max) {
        return type;
    }
    if (is_time(type)) {
        return std::nullopt;
    }
    if (is_float(type)) {
        return type == Type::float64 ? type : Type::float32;
    }
    if (weighted || reduction == Reduction::mean) {
        return Type::float64;
    }
    return is_signed(type) ? Type::int64 : Type::uint64;
}

/// Narrower integers cannot overflow 64 bits in a bag that a device takes.
bool can_overflow(const Plan& bags) {
    return bags.bags->reduction == Reduction::sum &&
           std::ranges::any_of(bags.outputs, [&](const Output& output) {
               return size_of(bags.nodes[output.node].type.element) == 8 &&
                      is_integer(output.type.element);
           });
}

} // namespace

std::vector<Parameter> parameters_of(const TableData& table, bool by_row) {
    return by_row ? std::vector<Parameter>{{"row"}} : table.parameters();
}

Plan plan_lookup(const Subject& subject, std::span<const ColumnView> arrays,
                 const LookupOptions& options) {
    const TableData& table = subject.table;
    const bool is_grid = table.kind() == TableKind::grid;
    if (is_grid && (options.by_row || options.row_numbers)) {
        fail(ErrorKind::usage, "it is a grid, whose answers have no row numbers");
    }
    if (!is_grid && (options.gradient || options.inverse)) {
        fail(ErrorKind::usage, "only a grid has a gradient or an inverse");
    }
    if ((options.direction != Direction::backward || !options.exact) &&
        (table.kind() != TableKind::asof || options.by_row)) {
        fail(ErrorKind::usage,
             "only an as-of lookup has a direction, or can pass over exact matches");
    }
    check_lengths(arrays, parameters_of(table, options.by_row), false);

    Plan plan;
    (!is_grid          ? add_row
     : options.inverse ? add_inversion
                       : add_sample)(plan, subject, arrays, options);
    if (options.strict) {
        plan.add({Tally{plan.masks[0]}, Type::boolean});
        plan.reporting.joins = 1;
        plan.reporting.refuses_misses = true;
    }
    return plan;
}

Plan plan_bags(const Subject& subject, std::span<const ColumnView> arrays, bool ragged,
               bool weighted, const BagOptions& options) {
    const TableData& table = subject.table;
    if (table.kind() == TableKind::grid) {
        fail(ErrorKind::usage, "it is a grid, which has no rows to put in bags");
    }
    if (weighted && options.reduction != Reduction::sum) {
        fail(ErrorKind::usage, "weights apply to a sum, not to a {}", to_string(options.reduction));
    }
    check_lengths(arrays, parameters_of(table, options.by_row), weighted);

    Plan plan;
    plan.bags = BagSink{options.reduction, ragged ? std::optional(Type::uint64) : std::nullopt};
    const NodeId match = add_match(plan, subject, arrays, {.by_row = options.by_row});
    for (const std::size_t number : chosen_columns(table, options.columns, false)) {
        const Column& column = table.columns[number];
        if (const auto type = reduced_type(column.type().element, options.reduction, weighted)) {
            add_cell(plan, table, match, number, *type);
        } else if (!options.columns.empty()) {
            fail(ErrorKind::data, "column '{}' holds {}, which has no {}", column.name(),
                 to_string(column.type()), to_string(options.reduction));
        }
    }
    if (plan.outputs.empty()) {
        fail(ErrorKind::data, "none of its columns has a {}", to_string(options.reduction));
    }
    if (weighted) {
        const Type real = plan.needs_fp64() ? Type::float64 : Type::float32;
        plan.bags->weight = add_numbers(plan, "weights", real, arrays.back());
    }
    plan.bags->can_overflow = can_overflow(plan);
    plan.bags->has_doubtful_ids = plan.reporting.checks != 0;
    plan.reporting.checks = ragged || plan.bags->can_overflow ? BagSink::check_count : 0;
    for (Node& node : plan.nodes) {
        if (auto* const key = std::get_if<Compute>(&node.operation)) {
            key->check.reset();
        }
    }
    return plan;
}

} // namespace texeldb::detail
