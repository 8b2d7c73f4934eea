#pragma once

#include "table/table_data.hpp"

#include <compare>
#include <limits>
#include <tuple>

namespace texeldb::detail {

/// A place on the line of `ordered` values: at one of them, or in the gap just above it, where a
/// query of a finer type can fall.
struct Point {
    enum Side : std::uint8_t { at, above, end_of_line };

    std::uint64_t value = 0;
    Side side = at;

    friend auto operator<=>(const Point&, const Point&) = default;
};

/// A row, and what it covers.
struct Interval {
    Point begin;
    Point end; ///< The first place past it.
    std::uint32_t row = 0;
};

/// What each row of a range or as-of table covers, and which row wins where several do.
class Intervals {
public:
    explicit Intervals(const TableData& table);

    [[nodiscard]] Point begin(std::size_t row) const {
        return {low_.is_null(row) ? 0 : ordered_at(low_, row), Point::at};
    }
    /// The first place past the row.
    [[nodiscard]] Point end(std::size_t row) const {
        if (asof_ ? !rules_.tolerance : high_.is_null(row)) {
            return {std::numeric_limits<std::uint64_t>::max(), Point::end_of_line};
        }
        if (asof_) {
            return {last_within_tolerance(row), Point::above};
        }
        return {ordered_at(high_, row), rules_.half_open ? Point::at : Point::above};
    }
    [[nodiscard]] bool is_empty(const Interval& interval) const {
        return !asof_ && interval.begin == interval.end;
    }
    [[nodiscard]] Interval of(std::size_t row) const {
        return {begin(row), end(row), static_cast<std::uint32_t>(row)};
    }
    /// It refers to this, and to the rows.
    [[nodiscard]] BatchReader<Interval> reader(const PlaceRows& rows) const;

    /// Of two ranges, the one with the lower rank wins.
    using Rank = std::tuple<int, Uint128, std::uint32_t>;
    [[nodiscard]] Rank rank(const Interval& range) const;
    [[nodiscard]] bool beats(std::size_t row, std::size_t other) const;

private:
    [[nodiscard]] std::uint64_t last_within_tolerance(std::size_t row) const;

    const TableDefinition& rules_;
    bool asof_;
    ColumnView low_;
    ColumnView high_;
    std::uint64_t tolerance_steps_;
    /// Where the two above are the codes of addresses, which do not keep their distances.
    std::optional<std::pair<ColumnView, ColumnView>> addresses_;
};

} // namespace texeldb::detail
