#include "run/statement/held_rows.hpp"

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/lists.hpp"
#include "column/identifiers.hpp"
#include "column/splice.hpp"

#include <algorithm>
#include <unordered_set>

namespace texeldb::detail::sql {
namespace {

/// An unsigned integer in the order of the column's values.
std::uint64_t sort_key(const ColumnView& column, std::size_t row) {
    const Type type = column.type().element;
    return is_float(type) ? order_key(Type::float64, real_datum(Type::float64, column.number(row)))
                          : order_key(type, datum_at(column, row));
}

/// Keeps the order of the rows that it does not tell apart.
void sort_rows(std::span<std::uint32_t> rows, const ColumnView& column, const Ordering& ordering) {
    const auto sort_by = [&](const auto& key_of) {
        std::vector keyed = transformed(rows, [&](std::uint32_t row) {
            return std::pair(column.is_null(row) ? decltype(key_of(0)){} : key_of(row), row);
        });
        const auto before = [&](const auto& a, const auto& b) {
            return ordering.descending ? b.first < a.first : a.first < b.first;
        };
        if (!std::ranges::is_sorted(keyed, before)) {
            std::ranges::stable_sort(keyed, before);
        }
        std::ranges::copy(keyed | std::views::values, rows.begin());
    };
    if (column.type() == Type::string) {
        sort_by([&](std::uint32_t row) { return column.text(row); });
    } else if (is_128_bit(column.type().element)) {
        sort_by([&](std::uint32_t row) { return uint128_at(column, row); });
    } else {
        sort_by([&](std::uint32_t row) { return sort_key(column, row); });
    }
    std::ranges::stable_partition(
        rows, [&](std::uint32_t row) { return column.is_null(row) == ordering.nulls_first; });
}

bool are_equal(const ColumnView& column, std::size_t a, std::size_t b) {
    if (column.is_null(a) || column.is_null(b)) {
        return column.is_null(a) == column.is_null(b);
    }
    if (is_128_bit(column.type().element)) {
        return uint128_at(column, a) == uint128_at(column, b);
    }
    return column.type() == Type::string ? column.text(a) == column.text(b)
                                         : sort_key(column, a) == sort_key(column, b);
}

std::uint64_t hash_of(const ColumnView& column, std::size_t row) {
    if (column.is_null(row)) {
        return 0;
    }
    if (is_128_bit(column.type().element)) {
        return PerfectHash::mix(half_at(column, row, 0), 0) ^ half_at(column, row, 1);
    }
    return column.type() == Type::string ? std::hash<std::string_view>()(column.text(row))
                                         : sort_key(column, row);
}

/// The first of each set of equal rows.
std::vector<Column> distinct_rows(const std::vector<Column>& columns) {
    const std::vector<ColumnView> views(columns.begin(), columns.end());
    const auto hash = [&](std::uint32_t row) {
        std::uint64_t all = 0;
        for (const ColumnView& column : views) {
            all = PerfectHash::mix(all, hash_of(column, row));
        }
        return static_cast<std::size_t>(all);
    };
    const auto equal = [&](std::uint32_t a, std::uint32_t b) {
        return std::ranges::all_of(
            views, [&](const ColumnView& column) { return are_equal(column, a, b); });
    };
    std::unordered_set<std::uint32_t, decltype(hash), decltype(equal)> seen(0, hash, equal);
    std::vector<std::uint32_t> firsts;
    for (std::uint32_t row = 0; row < columns[0].size(); ++row) {
        if (seen.insert(row).second) {
            firsts.push_back(row);
        }
    }
    return transformed(columns, [&](const Column& column) { return take(column, firsts); });
}

} // namespace

std::vector<Column> ordered_rows(std::span<const Column> columns, std::span<const Ordering> order,
                                 std::size_t limit) {
    std::vector rows = numbers_below<std::uint32_t>(columns.empty() ? 0 : columns[0].size());
    for (const Ordering& ordering : order | std::views::reverse) {
        sort_rows(rows, columns[ordering.output], ordering);
    }
    if (rows.size() <= limit && std::ranges::is_sorted(rows)) {
        return {columns.begin(), columns.end()};
    }
    rows.resize(std::min(rows.size(), limit));
    return transformed(columns, [&](const Column& column) { return take(column, rows); });
}

void HeldRows::add(std::vector<Column> columns) {
    rows_ += columns[0].size();
    if (rows_ > limits::rows) {
        fail(ErrorKind::data,
             "ORDER BY, DISTINCT and LIMIT hold at most {} rows; filter or aggregate them",
             limits::rows);
    }
    pieces_.resize(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
        pieces_[i].push_back(std::move(columns[i]));
    }
    // Waiting until they have doubled keeps the work in proportion to the rows.
    if ((arrangement_.distinct || rows_ >= limit_) && rows_ >= 2 * settled_rows_) {
        settle();
    }
}

void HeldRows::settle() {
    std::vector<Column> columns;
    for (std::vector<Column>& pieces : pieces_) {
        columns.push_back(concatenate(std::exchange(pieces, {})));
    }
    columns =
        ordered_rows(arrangement_.distinct ? distinct_rows(columns) : columns, arrangement_.order,
                     static_cast<std::size_t>(std::min<std::uint64_t>(limit_, rows_)));
    rows_ = settled_rows_ = columns[0].size();
    for (std::size_t i = 0; i < columns.size(); ++i) {
        pieces_[i] = {std::move(columns[i])};
    }
}

std::vector<Column> HeldRows::arranged() && {
    if (rows_ != settled_rows_) {
        settle();
    }
    return transformed(pieces_, [](const std::vector<Column>& pieces) { return pieces[0]; });
}

} // namespace texeldb::detail::sql
