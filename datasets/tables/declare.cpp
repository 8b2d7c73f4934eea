#include "common/names.hpp"
#include "tables/option_values.hpp"
#include "tables/readers.hpp"
#include "text/numbers.hpp"

namespace texeldb::datasets {
namespace {

std::string describe_axis(const Table& table, std::size_t index) {
    const Axis& axis = table.definition().axes[index];
    const std::vector<double>& nodes = axis.input ? axis.input->from : axis.nodes;
    std::string text = fmt::format("axis {}: {} from {:.9g} to {:.9g}", axis.name,
                                   counted(nodes.size(), "node"), nodes.front(), nodes.back());
    if (!table.definition().key.empty()) {
        const auto [least, most] = std::ranges::minmax(nodes);
        text = fmt::format("axis {}: a curve for each key, within {:.9g} to {:.9g}", axis.name,
                           least, most);
    }
    text += axis.unit.empty() ? "" : " " + axis.unit;
    text += ", edge " + to_string(axis.input ? axis.input->edge : axis.edge);
    return axis.edge == Edge::wrap ? fmt::format("{}:{:.9g}", text, axis.period) : text;
}

std::string describe_values(const Table& grid) {
    const Column& channel = grid.columns().back();
    if (const auto kept = grid.kept_as(channel.name())) {
        return fmt::format("values: {} with a scale, as they were stored, and read as {}",
                           to_string(*kept), to_string(channel.type()));
    }
    return channel.type() == Type::float32
               ? "values: float32, which holds each as it was given"
               : "values: float64, so that nothing is rounded; --precision f32 takes half the room";
}

/// Applies the options to the contents, a step at a time.
class Declaration {
public:
    Declaration(const std::string& name, Contents contents)
        : contents_(std::move(contents)), options_(contents_.options), builder_(name) {}

    LoadedTable build() {
        const Names as_read = names_of(contents_.columns);
        rename();
        pass_on_scales(as_read);
        require_fitting_options();
        for (const std::string& name : addressing_columns(options_)) {
            addressing_.push_back(column(name).name());
        }
        apply_units();
        apply_missing();
        apply_types();
        select_columns();
        address_rows();
        if (is_grid()) {
            shape_grid();
        }
        for (Column& each : contents_.columns) {
            builder_.add(std::move(each));
        }
        LoadedTable loaded{builder_.name_rows(contents_.row_name).build(), {}, contents_.notes};
        describe(loaded.table, loaded.notes);
        return loaded;
    }

private:
    [[nodiscard]] bool is_grid() const { return !contents_.axes.empty() || !options_.axes.empty(); }

    Column& column(std::string_view name) {
        return contents_.columns[require_name(names_of(contents_.columns), name, "column")];
    }

    [[nodiscard]] Names axis_names() const {
        Names names;
        for (const Axis& axis : contents_.axes) {
            names.push_back(axis.name);
        }
        return names;
    }

    /// The axis or column that the user means, as it is spelled in the file.
    [[nodiscard]] std::string spelled(std::string_view wanted, std::string_view what) const {
        Names names = names_of(contents_.columns);
        std::ranges::copy(axis_names(), std::back_inserter(names));
        return names[require_name(names, wanted, what)];
    }

    void rename() {
        std::span<const std::string> names = options_.names;
        const std::size_t axes = contents_.axes.size();
        const std::size_t columns = contents_.columns.size();
        if (names.empty()) {
            return;
        }
        if (names.size() != columns && names.size() != axes + columns) {
            Names now = axis_names();
            std::ranges::copy(names_of(contents_.columns), std::back_inserter(now));
            fail(ErrorKind::data, "--names gives {}, but there are {} to replace: {}",
                 counted(names.size(), "name"), now.size(), listed(now));
        }
        for (std::size_t i = 0; i < names.size() - columns; ++i) {
            contents_.axes[i].name = names[i];
        }
        for (std::size_t i = 0; i < columns; ++i) {
            contents_.columns[i] = contents_.columns[i].with_name(names.last(columns)[i]);
        }
    }

    void require_fitting_options() const {
        if (!contents_.axes.empty() && !addressing_columns(options_).empty()) {
            fail(ErrorKind::usage,
                 "it is a grid over {} already, so --key, --range, --asof and --axes do not apply",
                 listed(axis_names()));
        }
        const bool for_grids = !options_.edge.empty() || !options_.method.empty() ||
                               !options_.log.empty() || !options_.inverse.empty();
        if (for_grids && !is_grid()) {
            fail(ErrorKind::usage, "--edge, --method, --log and --inverse are for grids; "
                                   "give --axes, --axis or --matrix");
        }
    }

    void pass_on_scales(const Names& as_read) {
        for (std::size_t i = 0; i < as_read.size(); ++i) {
            if (const auto found = contents_.scales.find(as_read[i]);
                found != contents_.scales.end()) {
                const auto [width, scale, offset] = found->second;
                builder_.scaled(contents_.columns[i].name(), width, scale, offset);
            }
        }
    }

    void apply_units() {
        for (const std::string& text : options_.unit) {
            const Assignment unit = parse_assignment(text, "--unit COL=UNIT");
            if (const auto axis = find_name(axis_names(), unit.name)) {
                contents_.axes[*axis].unit = unit.value;
            } else {
                column(unit.name) = column(unit.name).with_unit(unit.value);
            }
        }
    }

    void apply_missing() {
        Names exempt;
        for (const Names* names : {&options_.key, &options_.axes}) {
            for (const std::string& name : *names) {
                exempt.push_back(column(name).name());
            }
        }
        for (const std::string& missing : options_.missing) {
            for (Column& each : contents_.columns) {
                each = contains(exempt, each.name()) ? each : without_missing(each, missing);
            }
        }
    }

    void narrow(Column& target, Type type) {
        Converted converted = convert(target, type);
        if (converted.worst_error > 0) {
            contents_.notes.push_back(fmt::format(
                "'{}' is rounded from {} to {}: worst error {:.3g} ({:.3g} relative)",
                target.name(), to_string(target.type()), to_string(converted.column.type()),
                converted.worst_error, converted.worst_relative));
        }
        target = std::move(converted.column);
    }

    void apply_types() {
        Names fixed = addressing_;
        for (const std::string& text : options_.type) {
            const Assignment given = parse_assignment(text, "--type COL=TYPE");
            const ColumnType type = parse_type(given.value);
            Column& target = column(given.name);
            fixed.push_back(target.name());
            if (type == Type::string && target.type() != Type::string) {
                target = as_text(target);
            } else if (type.length != target.type().length && type.is_vector()) {
                fail(ErrorKind::data, "--type {}: the column holds {}", text,
                     to_string(target.type()));
            } else {
                narrow(target, type.element);
            }
        }
        if (is_grid() || options_.precision.empty()) {
            return;
        }
        const Precision precision = parse_precision(options_.precision);
        builder_.precision(precision, fixed);
        const bool single = precision == Precision::f32;
        for (Column& each : contents_.columns) {
            if (each.type().element == Type::float64 && single && !contains(fixed, each.name())) {
                narrow(each, Type::float32);
            }
        }
    }

    void select_columns() {
        std::vector<Column> kept;
        for (const Column& each : contents_.columns) {
            const bool is_channel = is_number(each.type().element) && !each.type().is_vector();
            if (contains(addressing_, each.name()) ||
                (options_.values.empty() && (is_channel || !is_grid()))) {
                kept.push_back(each);
            } else if (options_.values.empty()) {
                contents_.notes.push_back(
                    fmt::format("left out '{}', since a grid cannot interpolate {}", each.name(),
                                to_string(each.type())));
            }
        }
        for (const std::string& name : options_.values) {
            if (!contains(names_of(kept), column(name).name())) {
                kept.push_back(column(name));
            }
        }
        contents_.columns = std::move(kept);
    }

    void address_rows() {
        Names key;
        for (const std::string& name : options_.key) {
            key.push_back(column(name).name());
        }
        builder_.key(std::move(key));
        if (!options_.range.empty()) {
            builder_.range(column(options_.range[0]).name(), column(options_.range[1]).name());
            builder_.half_open(options_.half_open);
        }
        if (!options_.cidr.empty()) {
            builder_.cidr(column(options_.cidr).name());
        }
        if (!options_.asof.empty()) {
            builder_.asof(column(options_.asof).name());
        }
        if (!options_.tolerance.empty()) {
            builder_.tolerance(tolerance_for(column(options_.asof), options_.tolerance));
        }
        if (!options_.duplicates.empty()) {
            builder_.duplicates(parse_duplicates(options_.duplicates));
        }
        if (!options_.overlap.empty()) {
            builder_.overlap(parse_overlap(options_.overlap));
        }
    }

    void shape_grid() {
        Names axis_columns;
        for (const std::string& name : options_.axes) {
            axis_columns.push_back(column(name).name());
        }
        builder_.axes(std::move(axis_columns)).sparse(options_.sparse);
        for (const Axis& axis : contents_.axes) {
            builder_.axis(axis);
        }
        for (const std::string& text : options_.edge) {
            apply_edge(parse_edge_option(text));
        }
        for (const std::string& name : options_.log) {
            builder_.log(spelled(name, "axis or channel"));
        }
        for (const std::string& text : options_.inverse) {
            const Inverse inverse = parse_inverse(text);
            builder_.inverse({spelled(inverse.axis, "axis"), spelled(inverse.channel, "channel")});
        }
        for (const auto& [axis, method] : parse_method_option(options_.method)) {
            axis.empty() ? builder_.method(method) : builder_.method(spelled(axis, "axis"), method);
        }
        builder_.from_text(contents_.decimals_are_text);
        if (!options_.precision.empty()) {
            builder_.precision(parse_precision(options_.precision));
        }
    }

    void apply_edge(const EdgeOption& option) {
        const std::string name = option.axis.empty() ? "" : spelled(option.axis, "axis");
        builder_.edge(name, option.edge, option.period);
        // An axis that goes all the way round has no edge: only a rule that names it changes it.
        for (const Axis& axis : contents_.axes) {
            const bool keeps_period = name == axis.name && option.edge == Edge::wrap;
            if (axis.edge == Edge::wrap && option.period == 0 && (name.empty() || keeps_period)) {
                builder_.edge(axis.name, Edge::wrap, axis.period);
            }
        }
    }

    void describe(const Table& table, Notes& notes) const {
        for (std::size_t axis = 0; axis < table.definition().axes.size(); ++axis) {
            notes.push_back(describe_axis(table, axis));
        }
        if (table.kind() == TableKind::grid && options_.precision.empty()) {
            notes.push_back(describe_values(table));
        }
        notes.insert(notes.end(), table.notes().begin(), table.notes().end());
    }

    Contents contents_;
    const ReadOptions& options_;
    TableBuilder builder_;
    Names addressing_;
};

} // namespace

LoadedTable declare_table(const std::string& name, Contents contents) {
    return Declaration(name, std::move(contents)).build();
}

} // namespace texeldb::datasets
