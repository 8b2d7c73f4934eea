#include "table/intervals.hpp"

#include <algorithm>
#include <limits>

namespace texeldb::detail {

Intervals::Intervals(const TableData& table)
    : rules_(table.definition), asof_(table.kind() == TableKind::asof),
      low_(table.searched_column()), high_(asof_ ? low_ : table.column(rules_.high)) {}

bool Intervals::beats(std::size_t row, std::size_t other) const {
    if (asof_) {
        if (begin(row) != begin(other)) {
            return begin(row) > begin(other);
        }
        return rules_.duplicates == Duplicates::last ? row > other : row < other;
    }
    if (rules_.overlap == Overlap::narrowest && width(row) != width(other)) {
        return width(row) < width(other);
    }
    return rules_.overlap == Overlap::last ? row > other : row < other;
}

std::uint64_t Intervals::last_within_tolerance(std::size_t row) const {
    constexpr std::uint64_t greatest = std::numeric_limits<std::uint64_t>::max();
    const double tolerance = *rules_.tolerance;
    if (low_.type() == Type::float32) {
        return ordered(static_cast<float>(low_.number(row) + tolerance));
    }
    if (low_.type() == Type::float64) {
        return ordered(low_.number(row) + tolerance);
    }
    const std::uint64_t first = ordered_at(low_, row);
    const auto steps = tolerance >= 0x1p64 ? greatest : static_cast<std::uint64_t>(tolerance);
    return first + std::min(steps, greatest - first);
}

/// Open ends count first: any bounded range is narrower than an open-ended one.
std::pair<int, std::uint64_t> Intervals::width(std::size_t row) const {
    const int open_ends = (low_.is_null(row) ? 1 : 0) + (high_.is_null(row) ? 1 : 0);
    const std::uint64_t steps = end(row).value - begin(row).value;
    if (open_ends == 0 && steps != 0 && is_float(low_.type().element)) {
        return {0, ordered(high_.number(row) - low_.number(row))};
    }
    return {open_ends, steps};
}

} // namespace texeldb::detail
