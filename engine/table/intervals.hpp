#pragma once

#include "table/table_data.hpp"

#include <compare>
#include <limits>

namespace texeldb::detail {

/// A place on the line of `ordered` values: at one of them, or in the gap just above it, where a
/// query of a finer type can fall.
struct Point {
    enum Side : std::uint8_t { at, above, end_of_line };

    std::uint64_t value = 0;
    Side side = at;

    friend auto operator<=>(const Point&, const Point&) = default;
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
    void fetch_ahead(const PlaceRows& rows, std::size_t place) const {
        rows.fetch_ahead(low_.data(), bound_bytes_, place);
        rows.fetch_ahead(high_.data(), bound_bytes_, place);
    }
    [[nodiscard]] bool beats(std::size_t row, std::size_t other) const;

private:
    [[nodiscard]] std::uint64_t last_within_tolerance(std::size_t row) const;
    [[nodiscard]] std::pair<int, std::uint64_t> width(std::size_t row) const;

    const TableDefinition& rules_;
    bool asof_;
    ColumnView low_;
    ColumnView high_;
    std::size_t bound_bytes_ = low_.type().bytes();
};

} // namespace texeldb::detail
