#include "arrays/cf.hpp"

#include "arrays/cf_packing.hpp"
#include "arrays/cf_time.hpp"
#include "arrays/cf_validity.hpp"
#include "arrays/fields.hpp"
#include "base/conventions.hpp"
#include "common/names.hpp"
#include "tables/option_values.hpp"

#include <cmath>

namespace texeldb::datasets {
namespace cf {
namespace {

/// Makes a longitude that circles the globe wrap.
void interpret_longitude(Axis& axis) {
    if (!detail::is_degrees_east(axis.unit) || axis.nodes.size() < 3) {
        return;
    }
    std::vector<double> nodes = axis.nodes;
    std::ranges::sort(nodes);
    const double span = nodes.back() - nodes.front();
    const double step = span / static_cast<double>(nodes.size() - 1);
    // A region that straddles the seam reaches both ends too, but has a hole between them.
    const bool has_hole = std::ranges::adjacent_find(nodes, [&](double a, double b) {
                              return b - a > 2.01 * step;
                          }) != nodes.end();
    if (!has_hole && (std::abs(span + step - 360) < step / 100 || std::abs(span - 360) < 1e-4)) {
        axis.edge = Edge::wrap;
        axis.period = 360;
    }
}

std::string numbers_only(const std::string& name, const std::string& unit,
                         const Attributes& attributes) {
    return fmt::format("'{}' stays numbers: its '{}' in the {} calendar do not map to timestamps",
                       name, unit, calendar_of(attributes));
}

/// What the options say about one column.
struct ColumnRole {
    bool addresses = false; ///< It is a key, a bound, an as-of column or an axis.
    bool is_kept = true;
    std::optional<Type> type{};
};

std::vector<ColumnRole> roles_in(const Contents& contents) {
    const ReadOptions& options = contents.options;
    Names names = names_of(contents.columns);
    if (options.names.size() >= names.size()) {
        std::ranges::copy(std::span(options.names).last(names.size()), names.begin());
    }
    std::vector<ColumnRole> roles(names.size(), {.is_kept = options.values.empty()});
    ColumnRole of_no_column;
    const auto role = [&](const std::string& name) -> ColumnRole& {
        const auto found = find_name(names, name);
        return found ? roles[*found] : of_no_column;
    };
    for (const std::string& name : addressing_columns(options)) {
        role(name).addresses = true;
    }
    for (const std::string& name : options.values) {
        role(name).is_kept = true;
    }
    for (const std::string& text : options.type) {
        const Assignment given = parse_assignment(text, "--type COL=TYPE");
        role(given.name).type = parse_type(given.value).element;
    }
    return roles;
}

/// Queries give a column that addresses rows in the file's own numbers, and a grid blends only
/// numbers, so those stay as they are unless they are given a type.
void interpret_times(Column& column, const Attributes& attributes, const ColumnRole& role,
                     bool in_grid, Notes& notes) {
    const bool wanted = role.type ? !is_number(*role.type) : !role.addresses && !in_grid;
    const bool is_count = is_number(column.type().element) && !column.type().is_vector();
    if (!is_count || !counts_from_epoch(attributes.text("units"))) {
        return;
    }
    const auto times = wanted ? decode_times(column, attributes) : std::nullopt;
    if (times) {
        column = *times;
    } else if (wanted) {
        notes.push_back(numbers_only(column.name(), column.unit(), attributes));
    } else if (role.addresses && !role.type) {
        notes.push_back(fmt::format("'{0}' takes its own numbers, {1}; --type {0}=timestamp makes "
                                    "it take dates",
                                    column.name(), column.unit()));
    }
}

void keep_unblended(Contents& contents, const Names& flags, bool beside_others, bool chosen) {
    std::string& method = contents.options.method;
    const std::vector<MethodOption> given = parse_method_option(method);
    const auto blends = [](const MethodOption& each) { return !takes_one_node(each.method); };
    const bool covers_all = std::ranges::count(given, "", &MethodOption::axis) != 0 ||
                            given.size() == contents.axes.size() + contents.options.axes.size();
    if (flags.empty() || (covers_all && std::ranges::none_of(given, blends))) {
        return;
    }
    if (beside_others && !chosen) {
        std::erase_if(contents.columns, [&](auto& each) { return contains(flags, each.name()); });
        contents.notes.push_back(fmt::format(
            "left out {}, since flags cannot be blended; --values picks them for a table of their "
            "own",
            listed(flags)));
    } else if (!beside_others && method.empty()) {
        method = to_string(Method::nearest);
        contents.notes.push_back(
            fmt::format("the nearest node answers, since there are flags in {}", listed(flags)));
    } else {
        fail(ErrorKind::data,
             "'{0}' holds flags, which cannot be blended; give --method nearest, or --type "
             "{0}=float32 if it is a quantity",
             flags[0]);
    }
}

} // namespace

Column decode_for(Contents& contents, const StoredColumn& stored) {
    const bool is_wide = contents.options.precision == to_string(Precision::f64);
    Column values = decode_values(stored, is_wide ? Precision::f64 : Precision::f32);
    const Type type = stored.values.type().element;
    if (is_integer(type) && size_of(type) <= 2 && is_float(values.type().element)) {
        contents.scales[values.name()] =
            Packing(stored.attributes)
                .as_scale(size_of(type) == 1 ? Precision::u8 : Precision::i16);
    }
    return values;
}

Axis decode_axis(const StoredColumn& nodes, Notes& notes) {
    // Rounding each node on its own would make an even axis uneven.
    const Column values = decode_values(nodes, Precision::f64);
    if (is_finer_than_an_axis(values, nodes.attributes)) {
        if (const auto times = decode_times(values, nodes.attributes)) {
            return axis_from(*times);
        }
    }
    Axis axis = axis_from(values);
    if (decode_values(nodes).type() == Type::float32) {
        axis.precision = Precision::f32;
    }
    if (!axis.time && counts_from_epoch(axis.unit)) {
        axis.time = time_scale(axis, nodes.attributes);
        if (!axis.time) {
            notes.push_back("axis " + numbers_only(axis.name, axis.unit, nodes.attributes));
        }
    }
    interpret_longitude(axis);
    return axis;
}

void interpret_columns(Contents& contents, const AttributesByColumn& attributes, bool chosen) {
    const bool is_grid = !contents.axes.empty() || !contents.options.axes.empty();
    const std::vector<ColumnRole> roles = roles_in(contents);
    Names flags;
    bool has_quantities = false;
    for (std::size_t i = 0; i < roles.size(); ++i) {
        Column& column = contents.columns[i];
        const Attributes& own = *attributes.at(column.name());
        const ColumnRole& role = roles[i];
        if (role.is_kept || role.addresses) {
            interpret_times(column, own, role, is_grid, contents.notes);
        }
        const bool is_channel = is_grid && role.is_kept && !role.addresses &&
                                is_number(column.type().element) && !column.type().is_vector();
        if (is_channel && holds_flags(own) && !(role.type && is_float(*role.type))) {
            flags.push_back(column.name());
        } else if (is_channel) {
            has_quantities = true;
        }
    }
    keep_unblended(contents, flags, has_quantities, chosen);
}

} // namespace cf

Column decode_values(const StoredColumn& stored, Precision least) {
    const Attributes& attributes = stored.attributes;
    // A column that holds times already has no use for the unit that it was stored in.
    const bool has_unit = attributes.has("units") && !is_time(stored.values.type().element);
    Column values = has_unit ? stored.values.with_unit(attributes.text("units")) : stored.values;
    if (values.type() == Type::string) {
        return cf::without_missing_text(values, attributes);
    }
    if (!is_number(values.type().element) ||
        (attributes.texts.empty() && attributes.numbers.empty())) {
        return values;
    }
    if (values.type().is_vector()) {
        return as_vectors(decode_values({flattened(values), attributes}, least),
                          values.type().length);
    }
    return at_place(fmt::format("'{}'", values.name()), [&] {
        const cf::Packing packing(attributes);
        return packing.unpack(cf::valid_values(values, attributes, packing), least);
    });
}

} // namespace texeldb::datasets
