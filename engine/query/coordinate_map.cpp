#include "query/coordinate_map.hpp"

#include "table/exact.hpp"
#include "table/host_axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texeldb::detail {

double CoordinateMap::operator()(const ColumnView& given, std::size_t i) const {
    double x = is_time(given.type().element) ? in_axis_units(given, i) : given.number(i);
    x = given.type() == Type::float32 ? snapped(x) : x;
    if (wraps() && std::isfinite(x)) {
        const double first = knots_.values.front();
        const double knot = knots_.knot_for(x);
        const bool beyond = knot < knots_.front() || knot > knots_.back();
        x = beyond ? wrapped(x, first, axis_.period, Precision::f64) : x;
    }
    return knots_.precision == Precision::f32 ? narrowed(x) : x;
}

double CoordinateMap::in_axis_units(const ColumnView& given, std::size_t i) const {
    const auto moment = std::bit_cast<std::int64_t>(floor_in(Type::timestamp, given, i).bits);
    const std::int64_t epoch = axis_.time->epoch.microseconds;
    // Seconds and their fractions apart, since the difference may overflow an int64.
    const std::int64_t seconds = moment / 1'000'000 - epoch / 1'000'000;
    const std::int64_t rest = moment % 1'000'000 - epoch % 1'000'000;
    return std::fma(static_cast<double>(seconds), 1e6, static_cast<double>(rest)) /
           axis_.time->microseconds_per_unit;
}

/// A float32 that is a node rounded means that node.
double CoordinateMap::snapped(double x) const {
    auto nearest = std::ranges::lower_bound(exact_nodes_, x);
    if (nearest != exact_nodes_.begin() &&
        (nearest == exact_nodes_.end() || x - nearest[-1] < *nearest - x)) {
        --nearest;
    }
    return nearest != exact_nodes_.end() && static_cast<float>(*nearest) == x ? *nearest : x;
}

/// Rounding never carries a coordinate across a step, nor makes it infinite.
float CoordinateMap::narrowed(double x) const {
    constexpr float largest = std::numeric_limits<float>::max();
    const auto knot = static_cast<float>(x - knots_.origin);
    if (std::isinf(knot) && std::isfinite(x)) {
        return std::copysign(largest, knot);
    }
    const auto [below, above] = std::ranges::equal_range(made_.steps, x);
    const auto rounds_onto = [&](double step) {
        return below == above && minds_steps() && static_cast<float>(step - knots_.origin) == knot;
    };
    if (above != made_.steps.end() && rounds_onto(*above) && knot != knots_.front()) {
        return std::nextafter(knot, -largest);
    }
    if (below != made_.steps.begin() && rounds_onto(below[-1]) && knot != knots_.back()) {
        return std::nextafter(knot, largest);
    }
    return knot;
}

} // namespace texeldb::detail
