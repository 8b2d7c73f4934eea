#include "table/index/intervals.hpp"

#include "column/identifiers.hpp"

#include <algorithm>
#include <limits>

namespace texeldb::detail {

Intervals::Intervals(const TableData& table)
    : rules_(table.definition), asof_(table.kind() == TableKind::asof),
      low_(table.indexed_column()), high_(asof_ ? low_ : table.column(rules_.high)),
      tolerance_steps_(asof_ ? tolerance_bits(table) : 0) {
    if (table.addresses) {
        addresses_.emplace(table.searched_column(), high_);
        high_ = table.addresses->high;
    }
}

bool Intervals::beats(std::size_t row, std::size_t other) const {
    if (asof_) {
        if (begin(row) != begin(other)) {
            return begin(row) > begin(other);
        }
        return rules_.duplicates == Duplicates::last ? row > other : row < other;
    }
    return rank(of(row)) < rank(of(other));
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
    return first + std::min(tolerance_steps_, greatest - first);
}

BatchReader<Interval> Intervals::reader(const PlaceRows& rows) const {
    if (low_.nulls() != nullptr || high_.nulls() != nullptr || rules_.tolerance) {
        return one_by_one<Interval>([this, &rows](std::size_t place) { return of(rows(place)); });
    }
    return [this, &rows](std::size_t first, std::span<Interval> intervals) {
        std::array<std::uint64_t, batch_size> values; // NOLINT(*-member-init): read before use.
        const Point endless{std::numeric_limits<std::uint64_t>::max(), Point::end_of_line};
        rows.read_ordered(low_, first, std::span(values).first(intervals.size()));
        rows.for_each(first, intervals.size(), [&](std::size_t i, std::size_t row) {
            intervals[i] = {{values[i]}, endless, static_cast<std::uint32_t>(row)};
        });
        if (!asof_) {
            const Point::Side side = rules_.half_open ? Point::at : Point::above;
            rows.read_ordered(high_, first, std::span(values).first(intervals.size()));
            for (std::size_t i = 0; i < intervals.size(); ++i) {
                intervals[i].end = {values[i], side};
            }
        }
    };
}

/// Open ends count first: any bounded range is narrower than an open-ended one.
Intervals::Rank Intervals::rank(const Interval& range) const {
    const std::uint32_t row = range.row;
    if (rules_.overlap != Overlap::narrowest) {
        return {0, {}, rules_.overlap == Overlap::last ? ~row : row};
    }
    const int open_ends = (low_.is_null(row) ? 1 : 0) + (high_.is_null(row) ? 1 : 0);
    Uint128 width{0, range.end.value - range.begin.value};
    if (addresses_) {
        const Uint128 last =
            high_.is_null(row) ? Uint128{} - Uint128{0, 1} : uint128_at(addresses_->second, row);
        width = last - uint128_at(addresses_->first, row);
    } else if (open_ends == 0 && width.low != 0 && is_float(low_.type().element)) {
        width.low = ordered(high_.number(row) - low_.number(row));
    }
    return {open_ends, width, rules_.duplicates == Duplicates::last ? ~row : row};
}

} // namespace texeldb::detail
