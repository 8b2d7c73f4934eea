#include "oracle/axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texeldb::detail::oracle {
namespace {

/// An ascending line of knots and the rules for it.
struct Line {
    Knots knots;
    Edge edge = Edge::null;
    double period = 0;
    bool log = false;
    bool lower_side_holds = false;

    [[nodiscard]] double distance(double from, double to) const {
        return log ? std::log(to / from) : to - from;
    }

    [[nodiscard]] double round(double x) const { return rounded(x, knots.precision); }

    /// Moves a coordinate by whole periods onto the line, or as near as they bring it.
    [[nodiscard]] double unwind(double x) const {
        const double first = knots.front();
        const double last = knots.back();
        // Either convention of longitudes keeps within a turn of 0, and fill values do not.
        const bool repeats =
            std::isfinite(x) && (edge == Edge::wrap || std::abs(x) <= round(period));
        if (period == 0 || !repeats || (x >= first && x <= last)) {
            return x;
        }
        const double turn = round(period);
        const double start = edge == Edge::wrap ? first : round(round(first + last) - turn) / 2;
        double moved = round(std::fmod(x, turn) + round(start - std::fmod(start, turn)));
        for (int step = 0; step < 2; ++step) {
            moved = moved < start ? round(moved + turn) : moved;
            moved = round(moved - turn) >= start ? round(moved - turn) : moved;
        }
        // Adding a period rounds, which must not lose an end.
        const double slack = turn * (knots.precision == Precision::f32 ? 0x1p-23 : 0x1p-52);
        const double within = std::clamp(moved, first, last);
        return edge == Edge::wrap || std::abs(moved - within) <= slack ? within : moved;
    }

    [[nodiscard]] bool accepts(double x) const {
        const bool reaches = std::isfinite(x) && (x > 0 || !log);
        return !std::isnan(x) &&
               (edge == Edge::clamp || (x >= knots.front() && x <= knots.back()) ||
                (edge == Edge::extrapolate && reaches));
    }

    /// The cell that holds `x`, or the last one on the way there.
    [[nodiscard]] PlainSpan cell_of(double x) const {
        const auto after = std::ranges::partition_point(knots.values, [&](double given) {
            const double value = knots.knot_for(given);
            return lower_side_holds ? value < x : value <= x;
        });
        const auto high =
            std::clamp<std::ptrdiff_t>(after - knots.values.begin(), 1,
                                       std::max<std::ptrdiff_t>(std::ssize(knots.values) - 1, 1));
        const auto low = static_cast<std::size_t>(high - 1);
        return {.inside = true, .low = low, .high = std::min(low + 1, knots.size() - 1)};
    }

    /// The node that rounds to the same float32 as `given`, if there is one.
    [[nodiscard]] double snap(double given) const {
        if (!(std::abs(given) <= std::numeric_limits<float>::max())) {
            return given;
        }
        const double x = unwind(given);
        const PlainSpan cell = cell_of(x);
        const double nearer =
            x - knots[cell.low] < knots[cell.high] - x ? knots[cell.low] : knots[cell.high];
        return static_cast<float>(nearer - (x - given)) == static_cast<float>(given) ? nearer : x;
    }

    [[nodiscard]] PlainSpan locate(double given) const {
        const double asked = unwind(given);
        if (!accepts(asked)) {
            return {};
        }
        const double x =
            edge == Edge::clamp ? std::clamp(asked, knots.front(), knots.back()) : asked;
        PlainSpan span = cell_of(asked);
        const double from = knots[span.low];
        const double to = knots[span.high];
        span.is_before = x < knots.front();
        span.is_after = x > knots.back();
        if (from == to) {
            span.nearer_high = lower_side_holds ? asked > to : asked >= to;
            span.t = span.nearer_high ? 1 : 0;
            return span;
        }
        span.width = distance(from, to);
        span.t = distance(from, x) / span.width;
        span.t = x < to ? std::min(span.t, 1 - 0x1p-53) : span.t;
        span.rate = edge == Edge::clamp && x != asked ? 0 : 1 / (span.width * (log ? x : 1));
        span.nearer_high = log ? span.t > 0.5 : round(x - from) > round(to - x);
        return span;
    }
};

} // namespace

PlainSpan locate_on_axis(const TableData& grid, std::size_t axis, const KnotRun& run, double x,
                         CoordinateForm form) {
    const Axis& rules = grid.definition.axes[axis];
    const Precision stored = grid.definition.precision;
    const bool is_exact = form != CoordinateForm::knot;
    const auto locate_given = [&](const Line& line) {
        return line.locate(snaps_to_nodes(grid, axis, form) ? line.snap(x) : x);
    };
    // What leaves an input curve is a stored value, and meets the axis as one.
    const Knots knots = is_exact && !rules.input ? grid.exact_knots(axis) : grid.knots(axis);
    const Line line{knots.part(run.begin, run.end), rules.edge, grid.lattice.axes[axis].period,
                    rules.log, run.lower_side_holds};
    PlainSpan span;
    if (rules.input) {
        const PlainSpan before = locate_given(
            {{rules.input->from, is_exact ? Precision::f64 : stored}, rules.input->edge});
        if (!before.inside) {
            return {};
        }
        const double from = rounded(rules.input->to[before.low], stored);
        const double to = rounded(rules.input->to[before.high], stored);
        span = line.locate(rounded(std::lerp(from, to, before.t), stored));
        span.rate *= (to - from) * before.rate;
    } else {
        span = locate_given(line);
    }
    span.low += run.begin;
    span.high += run.begin;
    return span;
}

PlainSpan span_at(const Axis& axis, const Knots& knots, const KnotRun& run, std::size_t low,
                  double t) {
    const std::size_t high = std::min<std::size_t>(low + 1, run.end - 1);
    const Line line{.knots = knots, .log = axis.log};
    return {.inside = true,
            .low = low,
            .high = high,
            .t = t,
            .width = line.distance(knots[low], knots[high])};
}

} // namespace texeldb::detail::oracle
