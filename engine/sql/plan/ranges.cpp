#include "sql/plan/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texeldb::detail::sql {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Range spanning(std::initializer_list<double> values) {
    const auto outwards = [](double bound, double way) {
        return std::abs(bound) < 0x1p53 ? bound : std::nextafter(bound, way);
    };
    return {outwards(std::min(values), -infinity), outwards(std::max(values), infinity)};
}

double reach(Range range) { return std::max(-range.least, range.greatest); }

Range range_of_column(const ColumnView& column) {
    double least = infinity;
    double greatest = -infinity;
    visit_storage(column.type().element, [&]<class T>(T) {
        for (std::size_t row = 0; row < column.size(); ++row) {
            if (!column.is_null(row)) {
                const double value = to_double(load<T>(column.data(), row));
                least = std::min(least, value);
                greatest = std::max(greatest, value);
            }
        }
    });
    return least <= greatest ? spanning({least, greatest}) : Range{};
}

Range range_of_quotient(Range a, Range b, double (*rounding)(double)) {
    if (b.least < 1) {
        return spanning({-reach(a), reach(a)});
    }
    const auto [least, greatest] = std::minmax(
        {a.least / b.least, a.least / b.greatest, a.greatest / b.least, a.greatest / b.greatest});
    if (a.is_exact()) {
        return spanning({rounding(least), rounding(greatest)});
    }
    // Such a quotient can round to an integer that it does not reach.
    return spanning(
        {rounding(std::nextafter(least, -infinity)), rounding(std::nextafter(greatest, infinity))});
}

Range range_of_arithmetic(Operator op, Range a, Range b) {
    switch (op) {
    case Operator::add:
        return spanning({a.least + b.least, a.greatest + b.greatest});
    case Operator::subtract:
        return spanning({a.least - b.greatest, a.greatest - b.least});
    case Operator::multiply:
        return spanning({a.least * b.least, a.least * b.greatest, a.greatest * b.least,
                         a.greatest * b.greatest});
    case Operator::quotient:
        return range_of_quotient(a, b, [](double x) { return std::trunc(x); });
    case Operator::floor_quotient:
        return range_of_quotient(a, b, [](double x) { return std::floor(x); });
    default:
        const double most = std::max(reach(b) - 1, 0.0);
        return {std::clamp(a.least, -most, 0.0), std::clamp(a.greatest, 0.0, most)};
    }
}

Range range_of_calendar(CalendarPart part, Range days) {
    if (part != CalendarPart::year) {
        return {1, part == CalendarPart::month ? 12.0 : 31.0};
    }
    const auto year = [](double day) { return 1970 + std::floor(day / 365.2425); };
    return {year(days.least) - 1, year(days.greatest) + 1};
}

/// The arguments whose ranges can decide a node's.
std::span<const NodeId> sources_of(const Node& node) {
    const auto* const compute = node.as<Compute>();
    if (compute == nullptr || compute->op > Operator::calendar ||
        (node.type == Type::boolean && !is_lazy(compute->op))) {
        return {};
    }
    return std::span(compute->arguments).subspan(compute->op == Operator::choose ? 1 : 0);
}

} // namespace

Range Range::of(Type type) {
    const auto [least, greatest] = extremes_of(type);
    return {static_cast<double>(least), static_cast<double>(greatest)};
}

bool Range::fits(Type type) const {
    // The greatest of 64 bits rounds up to a double that is already too large.
    return least >= of(type).least && greatest < of(type).greatest + 1;
}

Range Ranges::of(NodeId node) {
    known_.resize(plan_.nodes.size());
    const auto is_lacking = [&](NodeId id) {
        return !known_[id] && !is_float(plan_.nodes[id].type.element);
    };
    // A chain of nodes can be thousands long, which is too deep to recurse on a small stack.
    for (std::vector pending{node}; !known_[node];) {
        const Node& next = plan_.nodes[pending.back()];
        const std::span sources = sources_of(next);
        if (const auto lacking = std::ranges::find_if(sources, is_lacking);
            lacking != sources.end()) {
            pending.push_back(*lacking);
            continue;
        }
        const Range whole = Range::of(next.type.element);
        const Range found = measure(next);
        known_[pending.back()] = {std::clamp(found.least, whole.least, whole.greatest),
                                  std::clamp(found.greatest, whole.least, whole.greatest)};
        pending.pop_back();
    }
    return *known_[node];
}

Range Ranges::measure(const Node& node) {
    const Type type = node.type.element;
    return std::visit(
        Overloaded{
            [&](const Constant& op) { return spanning({real_of(type, op.value)}); },
            [&](const Cell& op) {
                return range_of_column(tables_[plan_.table_of(op.match)].columns()[op.column]);
            },
            [&](const Match& op) {
                return Range{0, std::max(static_cast<double>(tables_[op.table].rows()) - 1, 0.0)};
            },
            [](const Position&) { return Range{0, 0x1p63 - 0x1p10}; },
            [&](const Compute&) { return unchecked(node); },
            [&](const auto&) { return Range::of(type); }},
        node.operation);
}

Range Ranges::unchecked(const Node& node) {
    const auto& compute = std::get<Compute>(node.operation);
    const std::vector<NodeId>& arguments = compute.arguments;
    const Type type = node.type.element;
    if (compute.op <= Operator::floor_quotient) {
        return range_of_arithmetic(compute.op, of(arguments[0]), of(arguments[1]));
    }
    if (compute.op == Operator::choose || compute.op == Operator::coalesce) {
        const Range a = of(arguments[arguments.size() - 2]);
        const Range b = of(arguments.back());
        return {std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
    }
    if (compute.op == Operator::calendar) {
        return range_of_calendar(static_cast<CalendarPart>(compute.detail), of(arguments[0]));
    }
    if (compute.op == Operator::cast && type != Type::boolean) {
        return is_float(plan_.nodes[arguments[0]].type.element) ? Range{-infinity, infinity}
                                                                : of(arguments[0]);
    }
    return Range::of(type);
}

} // namespace texeldb::detail::sql
