#include "oracle/rows.hpp"

#include "base/hash.hpp"
#include "base/limits.hpp"

#include <algorithm>
#include <array>

namespace texeldb::detail::oracle {

PlainKeys::PlainKeys(const TableData& table)
    : columns_(table.key_views()), rows_(std::bit_ceil(2 * table.rows() + 1), no_row) {
    const bool last_wins =
        table.kind() == TableKind::key && table.definition.duplicates == Duplicates::last;
    for (std::uint32_t row = 0; row < table.rows(); ++row) {
        std::uint32_t& holder = rows_[bucket_like(row)];
        holder = holder == no_row || last_wins ? row : holder;
    }
}

std::size_t PlainKeys::bucket_of(std::span<const std::uint64_t> key) const {
    const auto has_key = [&](std::uint32_t row) {
        return std::ranges::equal(columns_, key, {},
                                  [&](const ColumnView& part) { return ordered_at(part, row); });
    };
    const std::size_t mask = rows_.size() - 1;
    std::size_t bucket = hash_bytes(std::as_bytes(key)) & mask;
    while (rows_[bucket] != no_row && !has_key(rows_[bucket])) {
        bucket = (bucket + 1) & mask;
    }
    return bucket;
}

std::size_t PlainKeys::bucket_like(std::size_t row) const {
    std::array<std::uint64_t, limits::key_parts> key{};
    std::ranges::transform(columns_, key.begin(),
                           [&](const ColumnView& part) { return ordered_at(part, row); });
    return bucket_of(std::span(key).first(columns_.size()));
}

PlainIntervals::PlainIntervals(const TableData& table, const std::optional<PlainKeys>& keys)
    : intervals_(table), entries_(table.rows()) {
    for (std::uint32_t row = 0; row < entries_.size(); ++row) {
        entries_[row] = {{keys ? keys->find_like(row) : 0, intervals_.begin(row)}, row};
    }
    const auto before = [&](const Entry& a, const Entry& b) {
        return a.begin != b.begin ? a.begin < b.begin : intervals_.beats(b.row, a.row);
    };
    if (!std::ranges::is_sorted(entries_, before)) {
        std::ranges::sort(entries_, before);
    }
    if (table.definition.overlap != Overlap::refuse || table.definition.half_open) {
        reach_.resize(entries_.size());
        measure_reach(0, entries_.size());
    }
}

std::uint32_t PlainIntervals::find(std::uint32_t group, Point point) const {
    const Place place(group, point);
    if (!reach_.empty()) {
        std::uint32_t best = no_row;
        find_covering(0, entries_.size(), place, best);
        return best;
    }
    const auto after = std::ranges::upper_bound(entries_, place, {}, &Entry::begin);
    if (after == entries_.begin()) {
        return no_row;
    }
    const Entry& last = *std::prev(after);
    return last.begin.first == group && point < intervals_.end(last.row) ? last.row : no_row;
}

std::array<std::uint32_t, 2> PlainIntervals::neighbours(std::uint32_t group, Point point,
                                                        bool exact) const {
    const auto [low, high] =
        std::ranges::equal_range(entries_, Place(group, point), {}, &Entry::begin);
    // Of the rows at one time, the one that answers is the last.
    const auto winner = [&](const Entry& entry) {
        return entry.begin.first == group
                   ? std::prev(std::ranges::upper_bound(entries_, entry.begin, {}, &Entry::begin))
                         ->row
                   : no_row;
    };
    const auto behind = exact ? high : low;
    const auto ahead = exact ? low : high;
    return {behind == entries_.begin() ? no_row : winner(*std::prev(behind)),
            ahead == entries_.end() ? no_row : winner(*ahead)};
}

PlainIntervals::Place PlainIntervals::measure_reach(std::size_t first, std::size_t end) {
    if (first == end) {
        return {};
    }
    const std::size_t middle = first + (end - first) / 2;
    const Place own(entries_[middle].begin.first, intervals_.end(entries_[middle].row));
    reach_[middle] = std::max({own, measure_reach(first, middle), measure_reach(middle + 1, end)});
    return reach_[middle];
}

void PlainIntervals::find_covering(std::size_t first, std::size_t end, Place place,
                                   std::uint32_t& best) const {
    const std::size_t middle = first + (end - first) / 2;
    if (first == end || reach_[middle] <= place) {
        return;
    }
    find_covering(first, middle, place, best);
    const Entry& entry = entries_[middle];
    if (entry.begin > place) {
        return;
    }
    if (place < Place(entry.begin.first, intervals_.end(entry.row)) &&
        (best == no_row || intervals_.beats(entry.row, best))) {
        best = entry.row;
    }
    find_covering(middle + 1, end, place, best);
}

} // namespace texeldb::detail::oracle
