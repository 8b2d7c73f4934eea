#include "oracle/grid.hpp"

#include "oracle/by_axes.hpp"
#include "table/grid/curve_slopes.hpp"
#include "table/grid/spline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texeldb::detail::oracle {
namespace {

/// A node's weight in the value, and that weight's derivative by each axis's fraction.
struct Weight {
    double value = 1;
    PerAxis slope{1, 1, 1, 1, 1, 1};

    /// Multiplies in one axis's factor.
    void times(std::size_t axis, double factor, double derivative) {
        value *= factor;
        for (std::size_t other = 0; other < slope.size(); ++other) {
            slope.at(other) *= other == axis ? derivative : factor;
        }
    }
};

/// The first of `count` places where `reached` holds, given that it holds at the last.
template <class Reached>
std::size_t first_reaching(std::size_t count, const Reached& reached) {
    return *std::ranges::partition_point(std::views::iota(std::size_t{0}, count),
                                         [&](std::size_t i) { return !reached(i); });
}

void step(PlainSpan& span, Method method) {
    if (method == Method::previous) {
        span.inside = span.inside && !span.is_before;
        span.nearer_high = span.t >= 1;
    } else if (method == Method::next) {
        span.inside = span.inside && !span.is_after;
        span.nearer_high = span.t > 0;
    }
    if (takes_one_node(method)) {
        span.t = span.nearer_high || span.t == 1 ? 1 : 0;
        span.rate = 0;
    }
}

} // namespace

/// Adds up weighted nodes. One with no weight is left out, so that it may be missing.
class PlainGrid::Sum {
public:
    Sum(const Cell& cell, bool log) : cell_(cell), log_(log) {}

    void add_node(double stored, const Weight& weight) {
        if (weight.value != 0) {
            least_ = std::min(least_, stored);
            greatest_ = std::max(greatest_, stored);
        }
        add_term(log_ ? std::log(stored) : stored, weight);
    }

    void add_term(double term, const Weight& weight) {
        sum_.value += weight.value != 0 ? weight.value * term : 0;
        for (std::size_t axis = 0; axis < limits::axes; ++axis) {
            const double share = weight.slope.at(axis) * cell_.spans.at(axis).rate;
            sum_.gradient.at(axis) += share != 0 ? share * term : 0;
        }
    }

    /// `bounded` keeps rounding from taking the value beyond its nodes.
    [[nodiscard]] PlainSample result(bool bounded) const {
        PlainSample sample = sum_;
        sample.value = log_ ? std::exp(sample.value) : sample.value;
        if (bounded && !std::isnan(sample.value)) {
            sample.value =
                least_ == greatest_ ? least_ : std::clamp(sample.value, least_, greatest_);
        }
        for (double& slope : sample.gradient) {
            slope = std::isnan(sample.value) ? sample.value : slope * (log_ ? sample.value : 1);
        }
        return sample;
    }

private:
    const Cell& cell_;
    bool log_;
    PlainSample sum_;
    double least_ = std::numeric_limits<double>::infinity();
    double greatest_ = -std::numeric_limits<double>::infinity();
};

PlainGrid::PlainGrid(const TableData& table)
    : table_(table), axes_(table.lattice.axes.size()), is_log_(table.columns.size()),
      smooth_(table.columns.size()), spline_shape_(spline_shape(table.lattice)) {
    for (const std::size_t column : table.value_columns()) {
        is_log_[column] = table.is_log_channel(column);
        if (const Blending blending = blending_of(table.definition);
            blending == Blending::hermite || blending == Blending::spline) {
            smooth_[column] =
                axes_ == 1 ? curve_slopes(table, column) : spline_coefficients(table, column);
        }
    }
}

PlainGrid::Cell PlainGrid::locate(std::size_t row, const PerAxis& coordinates,
                                  std::span<const CoordinateForm> forms) const {
    Cell cell;
    cell.curve = table_.lattice.axes[0].runs[table_.slot_of(row)];
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        const KnotRun run = axis == 0 ? cell.curve : table_.lattice.axes[axis].runs[0];
        cell.spans.at(axis) = locate_on_axis(table_, axis, run, coordinates.at(axis), forms[axis]);
        step(cell.spans.at(axis), table_.definition.method_of(axis));
    }
    return cell;
}

bool PlainGrid::is_inside(const Cell& cell) const {
    return std::ranges::all_of(std::span(cell.spans).first(axes_), &PlainSpan::inside);
}

bool PlainGrid::extrapolates(const Cell& cell) const {
    return std::ranges::any_of(cell.spans,
                               [](const PlainSpan& span) { return span.t < 0 || span.t > 1; });
}

/// Bit a of `high_axes` picks the high end of the cell on axis a.
double PlainGrid::node(const Cell& cell, std::size_t column, unsigned high_axes) const {
    std::size_t row = 0;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        const PlainSpan& span = cell.spans.at(axis);
        const AxisKnots& knots = table_.lattice.axes[axis];
        row += knots.node_of((high_axes >> axis & 1) != 0 ? span.high : span.low) * knots.stride;
    }
    const void* const values = table_.columns[column].bytes().data();
    return table_.definition.precision == Precision::f32 ? load<float>(values, row)
                                                         : load<double>(values, row);
}

PlainSample PlainGrid::sample(const Cell& cell, std::size_t column) const {
    unsigned nearest = 0;
    bool on_node = true;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        const PlainSpan& span = cell.spans.at(axis);
        nearest |= span.nearer_high || span.t == 1 ? 1U << axis : 0;
        on_node = on_node && (span.t == 0 || span.t == 1);
    }
    PlainSample sample;
    switch (blending_of(table_.definition)) {
    case Blending::nearest:
        sample.value = node(cell, column, nearest);
        sample.gradient.fill(std::isnan(sample.value) ? sample.value : 0);
        break;
    case Blending::linear:
        sample = linear(cell, column);
        break;
    case Blending::tetrahedral:
        sample = tetrahedral(cell, column);
        break;
    case Blending::by_axes:
        sample = sample_by_axes(table_, cell, column);
        break;
    case Blending::hermite:
    case Blending::spline:
        sample = axes_ == 1 ? hermite(cell, column) : spline(cell, column);
        break;
    }
    sample.value = on_node ? node(cell, column, nearest) : sample.value;
    return sample;
}

PlainSample PlainGrid::linear(const Cell& cell, std::size_t column) const {
    Sum sum(cell, is_log_[column]);
    for (unsigned corner = 0; corner < 1U << axes_; ++corner) {
        Weight weight;
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            const double t = cell.spans.at(axis).t;
            const bool high = (corner >> axis & 1) != 0;
            weight.times(axis, high ? t : 1 - t, high ? 1 : -1);
        }
        sum.add_node(node(cell, column, corner), weight);
    }
    return sum.result(!extrapolates(cell));
}

/// Walks from the low corner to the high one, along the axis with the largest fraction first.
PlainSample PlainGrid::tetrahedral(const Cell& cell, std::size_t column) const {
    std::array<std::size_t, 3> order{0, 1, 2};
    std::ranges::sort(order, {},
                      [&](std::size_t axis) { return std::pair(-cell.spans.at(axis).t, axis); });
    Sum sum(cell, is_log_[column]);
    unsigned corner = 0;
    for (std::size_t step = 0; step <= order.size(); ++step) {
        Weight weight{1, {}};
        if (step > 0) {
            corner |= 1U << order.at(step - 1);
            weight.value = cell.spans.at(order.at(step - 1)).t;
            weight.slope.at(order.at(step - 1)) = 1;
        }
        if (step < order.size()) {
            weight.value -= cell.spans.at(order.at(step)).t;
            weight.slope.at(order.at(step)) = -1;
        }
        sum.add_node(node(cell, column, corner), weight);
    }
    return sum.result(!extrapolates(cell));
}

PlainSample PlainGrid::hermite(const Cell& cell, std::size_t column) const {
    const PlainSpan& span = cell.spans[0];
    const double t = span.t;
    const double u = 1 - t;
    Sum sum(cell, is_log_[column]);
    sum.add_node(node(cell, column, 0), {u * u * (1 + 2 * t), {-6 * t * u}});
    sum.add_node(node(cell, column, 1), {t * t * (1 + 2 * u), {6 * t * u}});
    sum.add_term(smooth_[column][span.low] * span.width, {t * u * u, {u * (u - 2 * t)}});
    sum.add_term(smooth_[column][span.high] * span.width, {-t * t * u, {t * (t - 2 * u)}});
    return sum.result(table_.definition.method_of(0) == Method::pchip && !extrapolates(cell));
}

PlainSample PlainGrid::spline(const Cell& cell, std::size_t column) const {
    std::array<std::array<Cubic, 4>, limits::axes> polynomials{};
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        polynomials.at(axis) = spline_weights(
            table_.exact_knots(axis), table_.definition.axes[axis].log, cell.spans.at(axis).low);
    }
    Sum sum(cell, is_log_[column]);
    for (unsigned tap = 0; tap < 1U << 2 * axes_; ++tap) {
        Weight weight;
        std::size_t place = 0;
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            const std::size_t offset = tap >> 2 * axis & 3;
            const double t = cell.spans.at(axis).t;
            const auto [c0, c1, c2, c3] = polynomials.at(axis).at(offset);
            weight.times(axis, c0 + t * (c1 + t * (c2 + t * c3)), c1 + t * (2 * c2 + t * 3 * c3));
            place = place * spline_shape_[axis] +
                    std::min(cell.spans.at(axis).low + offset, spline_shape_[axis] - 1);
        }
        sum.add_term(smooth_[column][place], weight);
    }
    return sum.result(false);
}

double PlainGrid::invert(Cell cell, std::size_t axis, std::size_t column, double value) const {
    const Axis& rules = table_.definition.axes[axis];
    const Knots knots = table_.knots(axis);
    const KnotRun run = axis == 0 ? cell.curve : table_.lattice.axes[axis].runs[0];
    cell.spans.at(axis).inside = true;
    if (!is_inside(cell) || std::isnan(value)) {
        return std::nan("");
    }
    const auto within = [&](std::size_t i, double t) {
        cell.spans.at(axis) = span_at(rules, knots, run, run.begin + i, t);
        return sample(cell, column).value;
    };
    const auto at_knot = [&](std::size_t i) {
        return rounded(within(i, 0), table_.definition.precision);
    };
    const std::size_t last = run.size() - 1;
    const double sign = at_knot(last) < at_knot(0) ? -1 : 1;
    const auto reached = [&](double other) { return sign * other >= sign * value; };

    const bool beyond = !reached(at_knot(last));
    const std::size_t found =
        beyond ? last
               : first_reaching(run.size(), [&](std::size_t i) { return reached(at_knot(i)); });
    const bool outside = beyond || (found == 0 && at_knot(0) != value);
    if (at_knot(found) == value || (outside && rules.edge == Edge::clamp)) {
        return knots[run.begin + found];
    }
    const bool linear_cell = is_linear_along(table_.definition, axis);
    if (outside && (rules.edge == Edge::null || !linear_cell || last == 0)) {
        return std::nan("");
    }
    const std::size_t low = std::max<std::size_t>(found, 1) - 1;
    const auto scaled = [&](double y) { return is_log_[column] ? std::log(y) : y; };
    double t = (scaled(value) - scaled(within(low, 0))) /
               (scaled(within(low, 1)) - scaled(within(low, 0)));
    if (!linear_cell) {
        constexpr std::size_t steps = std::size_t{1} << 53;
        t = 0x1p-53 * static_cast<double>(first_reaching(steps + 1, [&](std::size_t i) {
                return reached(within(low, 0x1p-53 * static_cast<double>(i)));
            }));
    }
    t = outside ? t : std::clamp(t, 0.0, 1.0);
    const double from = knots[run.begin + low];
    const double to = knots[run.begin + low + 1];
    const double x = rules.log ? from * std::pow(to / from, t) : std::lerp(from, to, t);
    return std::isfinite(t) && std::isfinite(x) ? x : std::nan("");
}

} // namespace texeldb::detail::oracle
