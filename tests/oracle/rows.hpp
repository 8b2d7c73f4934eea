#pragma once

#include "table/index/intervals.hpp"

/// The oracle's way to find a row. It works from the columns alone and shares nothing with the
/// indexes that the engine uses, so that each can be checked against the other.
namespace texeldb::detail::oracle {

/// The distinct keys of a table in an ordinary hash table.
class PlainKeys {
public:
    explicit PlainKeys(const TableData& table);

    /// The row that answers for the key, given as `ordered` values; or `no_row`.
    [[nodiscard]] std::uint32_t find(std::span<const std::uint64_t> key) const {
        return rows_[bucket_of(key)];
    }
    /// The same for the key of one of the table's own rows.
    [[nodiscard]] std::uint32_t find_like(std::size_t row) const { return rows_[bucket_like(row)]; }

private:
    [[nodiscard]] std::size_t bucket_of(std::span<const std::uint64_t> key) const;
    [[nodiscard]] std::size_t bucket_like(std::size_t row) const;

    std::vector<ColumnView> columns_;
    std::vector<std::uint32_t> rows_;
};

/// The rows of a range or as-of table, sorted by key and lower bound.
class PlainIntervals {
public:
    PlainIntervals(const TableData& table, const std::optional<PlainKeys>& keys);

    /// `group` is what `PlainKeys` gave for the key, or 0 where there is no key.
    [[nodiscard]] std::uint32_t find(std::uint32_t group, Point point) const;
    /// The last row of an as-of table at or before a point, and the first at or after it, whatever
    /// the tolerance. Unless `exact`, a row at the point is neither.
    [[nodiscard]] std::array<std::uint32_t, 2> neighbours(std::uint32_t group, Point point,
                                                          bool exact) const;
    [[nodiscard]] bool reaches(std::uint32_t row, Point point) const {
        return point < intervals_.end(row);
    }

private:
    using Place = std::pair<std::uint32_t, Point>;
    struct Entry {
        Place begin;
        std::uint32_t row = 0;
    };

    Place measure_reach(std::size_t first, std::size_t end);
    void find_covering(std::size_t first, std::size_t end, Place place, std::uint32_t& best) const;

    Intervals intervals_;
    std::vector<Entry> entries_;
    /// Makes the entries an interval tree: the farthest end in the stretch whose middle this is.
    std::vector<Place> reach_;
};

} // namespace texeldb::detail::oracle
