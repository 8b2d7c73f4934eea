#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "table/grid/longitude.hpp"
#include "table/grid/smooth.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace texeldb::detail {
namespace {

void check_method(const TableData& table) {
    const TableDefinition& rules = table.definition;
    const std::size_t axes = rules.axes.size();
    if (axes > limits::axes) {
        fail(ErrorKind::data, "it has {} axes, but a grid has at most {}", axes, limits::axes);
    }
    const auto require_axes = [&](std::size_t needed, std::string_view what) {
        if (axes != needed) {
            fail(ErrorKind::usage, "{} needs exactly {} {}, and this grid has {}", what, needed,
                 needed == 1 ? "axis" : "axes", axes);
        }
    };
    for (const Axis& axis : rules.axes) {
        if (axis.method &&
            (axis.method == Method::tetrahedral || rules.method == Method::tetrahedral)) {
            fail(ErrorKind::usage, "tetrahedral interpolation takes all three axes together");
        }
        if (std::max(rules.precision, axis.precision) > Precision::f64) {
            fail(ErrorKind::usage,
                 "a grid computes in f32 or f64, and its nodes are given in one of those");
        }
    }
    if (rules.method == Method::tetrahedral) {
        require_axes(3, "tetrahedral interpolation");
    }
    if (!rules.key.empty()) {
        require_axes(1, "a grid with a key");
    }
}

/// Kernels use a cell's width and its reciprocal, and a device may treat a denormal as zero.
bool is_resolved(double low, double high, Precision precision) {
    const double width = rounded(high - low, precision);
    const double least = precision == Precision::f32 ? std::numeric_limits<float>::min()
                                                     : std::numeric_limits<double>::min();
    return width >= least && width <= 1 / least;
}

void check_input_curve(const InputCurve& curve, Precision precision) {
    if (curve.from.size() < 2 || curve.to.size() != curve.from.size() || curve.edge == Edge::wrap) {
        fail(ErrorKind::data, "its input curve needs two or more pairs of values, and cannot wrap");
    }
    for (std::size_t i = 0; i < curve.from.size(); ++i) {
        const bool ascends = i == 0 || is_resolved(rounded(curve.from[i - 1], precision),
                                                   rounded(curve.from[i], precision), precision);
        if (!ascends || !std::isfinite(rounded(curve.to[i], precision))) {
            fail(ErrorKind::data,
                 "point {} of its input curve ({} to {}) is out of order or not finite", i,
                 curve.from[i], curve.to[i]);
        }
    }
}

void check_axis(const Axis& axis, Precision precision) {
    const auto is_bad = [&](std::size_t node) {
        const double value = axis.nodes[node];
        return !std::isfinite(value) || (axis.log && !is_resolved(0, value, precision));
    };
    if (const auto node = parallel_find(axis.nodes.size(), is_bad)) {
        const double value = axis.nodes[*node];
        fail(ErrorKind::data, "node {} is {}{}", *node, value,
             std::isfinite(value) ? ", but a log axis must stay above zero"
                                  : "; every node must be a finite number");
    }
    if (axis.edge == Edge::wrap && (axis.log || !is_resolved(0, axis.period, precision))) {
        fail(ErrorKind::usage, "to wrap, an axis must be linear and have a period above zero");
    }
    if (axis.time && !is_resolved(0, axis.time->microseconds_per_unit, Precision::f64)) {
        fail(ErrorKind::data, "its unit of time must be above zero");
    }
    if (axis.input) {
        check_input_curve(*axis.input, precision);
    }
}

/// An origin makes users' kernels subtract it, so it is given only where float32 would blur a
/// cell and shifting cures that. It is a float32 itself.
double choose_origin(const Axis& axis, Precision precision) {
    if (precision == Precision::f64 || axis.log || axis.input) {
        return 0;
    }
    const auto [least, greatest] = std::ranges::minmax(axis.nodes);
    const double largest = std::max(std::abs(least), std::abs(greatest));
    const bool curable = largest >= 1.5 * (greatest - least) && largest < 1e38;
    if (!curable) {
        return 0;
    }
    double finest = std::numeric_limits<double>::infinity();
    for (std::size_t i = 1; i < axis.nodes.size(); ++i) {
        const double step = std::abs(axis.nodes[i] - axis.nodes[i - 1]);
        finest = step > 0 ? std::min(finest, step) : finest;
    }
    // Past 2^24 even whole numbers round, as seconds since 1970 do, so less blur is put up with.
    const double tolerated = largest > 0x1p24 ? 0x1p-18 : 0x1p-10;
    const bool blurred = largest * 0x1p-23 > finest * tolerated;
    return blurred ? static_cast<float>(least) : 0;
}

class KnotMaker {
public:
    /// The axis has passed `check_axis`.
    KnotMaker(const TableData& table, const Axis& axis, std::size_t stride)
        : table_(table), axis_(axis), precision_(table.definition.precision),
          meridians_(axis, table.keys.has_value()) {
        made_.stride = stride;
        made_.origin = choose_origin(axis, precision_);
        made_.period = axis.edge == Edge::wrap ? axis.period : meridians_.cycle;
        made_.east_end = meridians_.last_moved;
    }

    AxisKnots make() && {
        if (table_.keys) {
            add_family();
        } else {
            made_.runs = {add_run(0, axis_.nodes.size())};
            made_.spacing = spacing_of(meridians_.last_moved ? made_.values : axis_.nodes);
        }
        return std::move(made_);
    }

private:
    void add_family() {
        const std::vector<std::uint32_t>& slots = table_.keys->slot_of_row;
        made_.runs.resize(table_.keys->slots());
        for_each_run(
            slots, 0, slots.size(), [&](std::size_t slot, std::size_t begin, std::size_t end) {
                KnotRun& run = made_.runs[slot];
                try {
                    if (run.size() != 0) {
                        fail(ErrorKind::data, "its rows are not together");
                    }
                    run = add_run(begin, end);
                } catch (const Error& error) {
                    fail(error.kind(), "curve {}: {}", table_.describe_key(begin), error.what());
                }
            });
    }

    void check_order(std::size_t begin, std::size_t end, bool descending) const {
        const std::vector<double>& nodes = axis_.nodes;
        for (std::size_t i = begin + 1; i < end; ++i) {
            if (descending ? nodes[i] > nodes[i - 1] : nodes[i] < nodes[i - 1]) {
                fail(ErrorKind::data, "node {} ({}) is out of order after {}; the axis {}", i,
                     nodes[i], nodes[i - 1], descending ? "descends" : "ascends");
            }
            if (nodes[i] == nodes[i - 1] && table_.definition.axes.size() > 1) {
                fail(ErrorKind::data, "nodes {} and {} are both {}; only a curve may have a step",
                     i - 1, i, nodes[i]);
            }
            if (i > begin + 1 && nodes[i] == nodes[i - 2]) {
                fail(ErrorKind::data, "nodes {} to {} are all {}; a step gives a breakpoint twice",
                     i - 2, i, nodes[i]);
            }
        }
    }

    [[nodiscard]] Knots nodes_as_knots() const { return {axis_.nodes, precision_, made_.origin}; }

    /// Whether the nodes are their knots as they stand: ascending, resolved, and without a step.
    [[nodiscard]] bool is_plain(std::size_t begin, std::size_t end) const {
        const Knots knots = nodes_as_knots().part(begin, end);
        return made_.nodes.empty() && axis_.edge != Edge::wrap && !meridians_.last_moved &&
               std::isfinite(knots.front()) && !parallel_find(knots.size() - 1, [&](std::size_t i) {
                   return !is_resolved(knots[i], knots[i + 1], precision_);
               });
    }

    KnotRun add_run(std::size_t begin, std::size_t end) {
        if (is_plain(begin, end)) {
            made_.count = end;
            return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
        }
        KnotRun run{.begin = static_cast<std::uint32_t>(made_.count)};
        if (meridians_.last_moved) {
            add_across_seam(begin, end);
        } else {
            run.lower_side_holds = add_in_order(begin, end);
        }
        if (axis_.edge == Edge::wrap) {
            close_period(made_.node_of(run.begin));
        }
        run.end = static_cast<std::uint32_t>(made_.count);
        return run;
    }

    /// Says whether the nodes descend and have a step.
    bool add_in_order(std::size_t begin, std::size_t end) {
        const bool descending = axis_.nodes[end - 1] < axis_.nodes[begin];
        check_order(begin, end, descending);
        bool has_step = false;
        for (std::size_t i = begin; i < end; ++i) {
            const std::size_t node = descending ? end - 1 - (i - begin) : i;
            has_step = has_step || (i != begin && axis_.nodes[node] == previous_);
            add_knot(node, axis_.nodes[node], i == begin);
        }
        return descending && has_step;
    }

    /// A meridian that is given at both ends, as 180 and -180, is one knot. If its values differ it
    /// is a step, or a clash where there can be none.
    void add_across_seam(std::size_t begin, std::size_t end) {
        const auto value_of = [&](std::size_t node) {
            return meridians_.in_run(axis_.nodes[node]);
        };
        std::vector<std::size_t> order(end - begin);
        std::iota(order.begin(), order.end(), begin);
        // Of 180 and -180, the first ends the western half.
        std::ranges::stable_sort(order, {}, [&](std::size_t node) {
            return std::pair(value_of(node), -axis_.nodes[node]);
        });
        for (std::size_t i = 0; i < order.size(); ++i) {
            const double value = value_of(order[i]);
            const bool repeats = i > 0 && value == previous_;
            if (repeats && have_same_values(order[i - 1], order[i])) {
                continue;
            }
            if (repeats &&
                (allows_no_step(table_.definition) || (i > 1 && value == value_of(order[i - 2])))) {
                made_.clash = {order[i - 1], order[i]};
            } else {
                add_knot(order[i], value, i == 0);
            }
        }
    }

    [[nodiscard]] bool have_same_values(std::size_t node, std::size_t other) const {
        return std::ranges::all_of(table_.columns, [&](const Column& channel) {
            const std::size_t slice = made_.stride * channel.type().bytes();
            const std::span bytes = channel.bytes();
            for (std::size_t at = 0; at < bytes.size(); at += slice * axis_.nodes.size()) {
                if (std::memcmp(&bytes[at + node * slice], &bytes[at + other * slice], slice) !=
                    0) {
                    return false;
                }
            }
            return true;
        });
    }

    void add_knot(std::size_t node, double value, bool first) {
        const Knots knots = nodes_as_knots();
        const double knot = knots.knot_for(value);
        const bool follows = !first && value != previous_;
        if (!std::isfinite(knot) ||
            (follows && !is_resolved(knots.knot_for(previous_), knot, precision_))) {
            fail(ErrorKind::data, "{} cannot resolve node {} ({}) beside {}{}",
                 to_string(table_.real_type()), node, value, first ? 0 : previous_,
                 precision_ == Precision::f32 ? "; use --precision f64" : "");
        }
        if (node != made_.count || !made_.nodes.empty() || meridians_.last_moved) {
            list_knot(node, value);
        }
        ++made_.count;
        previous_ = value;
    }

    /// The lists begin once a knot is out of the nodes' order.
    void list_knot(std::size_t node, double value) {
        for (std::size_t knot = made_.nodes.size(); knot < made_.count; ++knot) {
            made_.nodes.push_back(static_cast<std::uint32_t>(knot));
            made_.values.push_back(axis_.nodes[knot]);
        }
        made_.nodes.push_back(static_cast<std::uint32_t>(node));
        made_.values.push_back(value);
    }

    void close_period(std::size_t first_node) {
        const double first = meridians_.in_run(axis_.nodes[first_node]);
        const double span = previous_ - first;
        const bool is_coarse = precision_ == Precision::f32 || axis_.precision == Precision::f32;
        const double slack = axis_.period * (is_coarse ? 1e-6 : 1e-12);
        if (span > axis_.period * (1 + 1e-6)) {
            fail(ErrorKind::data, "it spans {}, more than its period of {}", span, axis_.period);
        }
        if (span < axis_.period - slack) {
            add_knot(first_node, first + axis_.period, false);
        }
    }

    const TableData& table_;
    const Axis& axis_;
    Precision precision_;
    Meridians meridians_;
    AxisKnots made_;
    double previous_ = 0;
};

/// Loose enough for nodes that were rounded when written, but `LineLayout::guess_is_close` needs it
/// well under a quarter of a step.
template <class Scale>
bool is_even(const Knots& nodes, const Scale& scale) {
    const double first = scale(nodes.front());
    const double step = (scale(nodes.back()) - first) / static_cast<double>(nodes.size() - 1);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const double error = scale(nodes[i]) - (first + static_cast<double>(i) * step);
        if (!(std::abs(error) < 0.01 * std::abs(step))) {
            return false;
        }
    }
    return true;
}

} // namespace

std::vector<std::size_t> Lattice::shape() const { return transformed(axes, &AxisKnots::count); }

Knots TableData::knots(std::size_t axis) const {
    const AxisKnots& made = lattice.axes[axis];
    return {made.values.empty() ? definition.axes[axis].nodes : made.values, definition.precision,
            made.origin};
}

Knots TableData::exact_knots(std::size_t axis) const {
    return {knots(axis).values, Precision::f64};
}

void check_grid_shape(const TableData& table) {
    check_method(table);
    double nodes = 1;
    std::vector<std::string> sizes;
    for (const Axis& axis : table.definition.axes) {
        if (axis.nodes.empty()) {
            fail(ErrorKind::data, "axis '{}' has no nodes", axis.name);
        }
        nodes *= static_cast<double>(axis.nodes.size());
        sizes.push_back(fmt::format("{} ({})", axis.name, axis.nodes.size()));
    }
    if (nodes != static_cast<double>(table.rows())) {
        fail(ErrorKind::data, "the axes {} make {:.0f} nodes, but '{}' has {} values",
             join(sizes, " x "), nodes, table.columns.back().name(), table.rows());
    }
}

bool float32_resolves(const Axis& axis, bool without_origin) {
    const auto all_apart = [](const Knots& knots) {
        return !parallel_find(knots.size(), [&](std::size_t i) {
            const bool follows = i > 0 && knots.values[i] != knots.values[i - 1];
            return !std::isfinite(knots[i]) ||
                   (follows && !is_resolved(0, std::abs(knots[i] - knots[i - 1]), Precision::f32));
        });
    };
    const double origin = choose_origin(axis, Precision::f32);
    return (origin == 0 || !without_origin) && all_apart({axis.nodes, Precision::f32, origin}) &&
           (!axis.log || is_resolved(0, std::ranges::min(axis.nodes), Precision::f32)) &&
           (!axis.input || all_apart({axis.input->from, Precision::f32}));
}

std::vector<double> distinct(std::vector<double> values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    values.shrink_to_fit();
    return values;
}

Spacing spacing_of(const Knots& knots) {
    if (knots.size() < 2 || is_even(knots, std::identity{})) {
        return Spacing::uniform;
    }
    return is_even(knots, [](double knot) { return std::log(knot); }) ? Spacing::logarithmic
                                                                      : Spacing::uneven;
}

std::string describe_node(const TableData& table, std::size_t row) {
    std::vector<std::string> parts;
    std::size_t rest = row;
    for (const Axis& axis : table.definition.axes | std::views::reverse) {
        parts.push_back(fmt::format("{} = {}", axis.name, axis.nodes[rest % axis.nodes.size()]));
        rest /= axis.nodes.size();
    }
    if (!table.definition.key.empty()) {
        parts.push_back(table.describe_key(row));
    }
    std::ranges::reverse(parts);
    return join(parts);
}

Lattice make_lattice(const TableData& table) {
    check_grid_shape(table);
    Lattice lattice;
    std::size_t stride = table.rows();
    for (const Axis& axis : table.definition.axes) {
        stride /= axis.nodes.size();
        lattice.axes.push_back(at_place(fmt::format("axis '{}'", axis.name), [&] {
            check_axis(axis, table.definition.precision);
            return KnotMaker(table, axis, stride).make();
        }));
    }
    check_channels(table, lattice);
    survey_channels(table, lattice);
    return lattice;
}

} // namespace texeldb::detail
