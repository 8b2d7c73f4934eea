#include "base/fail.hpp"

#include <texeldb/table.hpp>

namespace texeldb {

Axis axis_from(const Column& nodes) {
    const Type type = nodes.type().element;
    if (nodes.type().is_vector() || !(is_number(type) || is_time(type))) {
        detail::fail(ErrorKind::data, "'{}' holds {}, so it cannot be an axis", nodes.name(),
                     to_string(nodes.type()));
    }
    Axis axis{.name = nodes.name(), .unit = nodes.unit()};
    const double per_unit =
        is_timestamp(type) ? 1e9 / static_cast<double>(tick_nanoseconds(type)) : 1;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (nodes.is_null(i)) {
            detail::fail(ErrorKind::data, "axis '{}' has no value at node {}", axis.name, i);
        }
        axis.nodes.push_back(nodes.number(i) / per_unit);
    }
    if (is_time(type)) {
        const bool days = type == Type::date;
        axis.time = TimeScale{.microseconds_per_unit = days ? microseconds_per_day : 1e6};
        axis.unit = days ? "days since 1970-01-01" : "seconds since 1970-01-01";
    }
    return axis;
}

} // namespace texeldb
