#include "table/host_axis.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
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

    /// NaN where there is no answer.
    [[nodiscard]] double apply_edge(double x) const {
        const double first = knots.front();
        const double last = knots.back();
        if (std::isnan(x) || (x >= first && x <= last)) {
            return x;
        }
        if (edge == Edge::clamp) {
            return std::clamp(x, first, last);
        }
        if (edge == Edge::null || std::isinf(x) || (log && x <= 0)) {
            return std::nan("");
        }
        return edge == Edge::wrap
                   ? std::clamp(wrapped(x, first, period, knots.precision), first, last)
                   : x;
    }

    [[nodiscard]] HostSpan locate(double asked) const {
        const double x = apply_edge(asked);
        if (std::isnan(x)) {
            return {};
        }
        const auto after = std::ranges::partition_point(knots.values, [&](double given) {
            const double value = knots.knot_for(given);
            return lower_side_holds ? value < x : value <= x;
        });
        const auto high =
            std::clamp<std::ptrdiff_t>(after - knots.values.begin(), 1,
                                       std::max<std::ptrdiff_t>(std::ssize(knots.values) - 1, 1));
        HostSpan span{.inside = true, .low = static_cast<std::size_t>(high - 1)};
        span.high = std::min(span.low + 1, knots.size() - 1);
        const double from = knots[span.low];
        const double to = knots[span.high];
        if (from == to) {
            span.nearer_high = lower_side_holds ? x > to : x >= to;
            span.t = span.nearer_high ? 1 : 0;
            return span;
        }
        span.width = distance(from, to);
        span.t = distance(from, x) / span.width;
        span.t = x < to ? std::min(span.t, 1 - 0x1p-53) : span.t;
        span.rate = edge == Edge::clamp && x != asked ? 0 : 1 / (span.width * (log ? x : 1));
        span.nearer_high =
            log ? span.t > 0.5
                : rounded(x - from, knots.precision) > rounded(to - x, knots.precision);
        return span;
    }
};

} // namespace

double wrapped(double x, double first, double period, Precision precision) {
    const auto round = [&](double value) { return rounded(value, precision); };
    period = round(period);
    double moved = round(std::fmod(x, period) + round(first - std::fmod(first, period)));
    for (int turn = 0; turn < 2; ++turn) {
        moved = moved < first ? round(moved + period) : moved;
        moved = round(moved - period) >= first ? round(moved - period) : moved;
    }
    return moved;
}

HostSpan locate_on_axis(const Axis& axis, const Knots& knots, const KnotRun& run, double x) {
    const Precision precision = knots.precision;
    double input_rate = 1;
    if (axis.input) {
        const HostSpan span = Line{{axis.input->from, precision}, axis.input->edge}.locate(x);
        if (!span.inside) {
            return {};
        }
        const double from = rounded(axis.input->to[span.low], precision);
        const double to = rounded(axis.input->to[span.high], precision);
        x = rounded(std::lerp(from, to, span.t), precision);
        input_rate = (to - from) * span.rate;
    }
    const Line line{knots.part(run.begin, run.end), axis.edge, axis.period, axis.log,
                    run.lower_side_holds};
    HostSpan span = line.locate(x);
    span.low += run.begin;
    span.high += run.begin;
    span.rate *= input_rate;
    return span;
}

HostSpan span_at(const Axis& axis, const Knots& knots, const KnotRun& run, std::size_t low,
                 double t) {
    const std::size_t high = std::min<std::size_t>(low + 1, run.end - 1);
    const Line line{.knots = knots, .log = axis.log};
    return {.inside = true,
            .low = low,
            .high = high,
            .t = t,
            .width = line.distance(knots[low], knots[high])};
}

} // namespace texeldb::detail
