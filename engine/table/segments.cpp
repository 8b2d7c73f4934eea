#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "table/intervals.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <queue>

namespace texeldb::detail {
namespace {

void check_bound(const Column& column, bool may_be_null, const RowNamer& name_row) {
    const Type type = column.type().element;
    if (column.type().is_vector() || type == Type::float16 || !(is_number(type) || is_time(type))) {
        fail(ErrorKind::data,
             "column '{}' holds {}, but ranges and as-of need integers, float32, float64, dates "
             "or timestamps",
             column.name(), to_string(column.type()));
    }
    const ColumnView view = column;
    const bool can_fail = is_float(type) || view.nulls() != nullptr;
    for (std::size_t row = 0; can_fail && row < column.size(); ++row) {
        if (view.is_null(row) ? !may_be_null : is_float(type) && std::isnan(view.number(row))) {
            fail(ErrorKind::data, "{}: column '{}' is {}, which has no place in an order",
                 name_row(row), column.name(), view.is_null(row) ? "null" : "NaN");
        }
    }
}

void check_asof(const TableData& table, const RowNamer& name_row) {
    const Column& time = table.searched_column();
    check_bound(time, false, name_row);
    const double tolerance = table.definition.tolerance.value_or(0);
    if (!std::isfinite(tolerance) || tolerance < 0) {
        fail(ErrorKind::usage, "the tolerance is {}, but must be finite and not negative",
             tolerance);
    }
    if (!is_float(time.type().element) && tolerance != std::floor(tolerance)) {
        fail(ErrorKind::usage, "the tolerance is {}, but column '{}' counts whole {}", tolerance,
             time.name(), time.type() == Type::date ? "days" : "units");
    }
}

std::string describe_range(const TableData& table, std::size_t row) {
    const auto bound = [&](const std::string& name) {
        const Column& column = table.column(name);
        return column.is_null(row) ? "open" : column.format(row);
    };
    return fmt::format("{} to {}", bound(table.definition.low), bound(table.definition.high));
}

void check_ranges(const TableData& table, const RowNamer& name_row) {
    const Column& low = table.column(table.definition.low);
    const Column& high = table.column(table.definition.high);
    check_bound(low, true, name_row);
    check_bound(high, true, name_row);
    if (low.type() != high.type()) {
        fail(ErrorKind::data, "bound '{}' holds {}, but '{}' holds {}", low.name(),
             to_string(low.type()), high.name(), to_string(high.type()));
    }
    const Intervals intervals(table);
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (intervals.begin(row).value > intervals.end(row).value) {
            fail(ErrorKind::data, "{}: the range {} is reversed; '{}' may not be above '{}'",
                 name_row(row), describe_range(table, row), low.name(), high.name());
        }
    }
}

class SegmentMaker {
public:
    SegmentMaker(const TableData& table, const RowNamer& name_row)
        : table_(table), name_row_(name_row), intervals_(table) {}

    Segments make() && {
        Grouping groups = group_rows(table_.keys, table_.rows());
        const bool is_asof = table_.kind() == TableKind::asof;
        if (sort_groups(groups) && is_asof) {
            segments_ = {.begins = std::move(groups.begins), .rows = std::move(groups.rows)};
        } else {
            segments_.begins.push_back(0);
            for (std::size_t slot = 0; slot < groups.slots(); ++slot) {
                is_asof ? add_series(groups.of_slot(slot)) : add_ranges(groups.of_slot(slot));
                segments_.begins.push_back(static_cast<std::uint32_t>(segments_.rows.size()));
            }
        }
        if (table_.definition.tolerance) {
            std::ranges::transform(segments_.rows, std::back_inserter(segments_.lasts),
                                   [&](std::uint32_t row) { return intervals_.end(row).value; });
            segments_.tails.assign(segments_.rows.size(), Segments::nobody);
        }
        return std::move(segments_);
    }

private:
    /// Says whether no two rows of a group begin alike.
    bool sort_groups(Grouping& groups) const {
        std::atomic<bool> distinct = true;
        const std::size_t block = 1 + (groups.slots() << 16) / (table_.rows() + 1);
        parallel_blocks(groups.slots(), block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t slot = begin; slot < end; ++slot) {
                if (!sort_by_begin(groups.of_slot(slot))) {
                    distinct = false;
                }
            }
        });
        return distinct;
    }

    [[nodiscard]] bool sort_by_begin(std::span<std::uint32_t> rows) const {
        const auto begin_of = [&](std::uint32_t row) { return intervals_.begin(row).value; };
        const auto ascends = [&] {
            return std::ranges::adjacent_find(rows, std::greater_equal{}, begin_of) == rows.end();
        };
        if (ascends()) {
            return true;
        }
        std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed(rows.size());
        std::ranges::transform(rows, keyed.begin(),
                               [&](std::uint32_t row) { return std::pair(begin_of(row), row); });
        std::ranges::sort(keyed);
        std::ranges::copy(keyed | std::views::values, rows.begin());
        return ascends();
    }

    [[nodiscard]] std::string for_key(std::size_t row) const {
        return table_.keys ? " for " + table_.describe_key(row) : "";
    }

    void add_series(std::span<const std::uint32_t> rows) {
        const TableDefinition& rules = table_.definition;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (i == 0 || intervals_.begin(rows[i]) != intervals_.begin(rows[i - 1])) {
                segments_.rows.push_back(rows[i]);
            } else if (rules.duplicates == Duplicates::last) {
                segments_.rows.back() = rows[i];
            } else if (rules.duplicates == Duplicates::refuse) {
                fail(ErrorKind::data,
                     "{} and {} both have {} = {}{}; choose one with --duplicates first or last",
                     name_row_(rows[i - 1]), name_row_(rows[i]), rules.asof,
                     table_.searched_column().format(rows[i]), for_key(rows[i]));
            }
        }
    }

    [[noreturn]] void refuse_overlap(std::size_t a, std::size_t b) const {
        const bool touch = intervals_.end(a).value == intervals_.begin(b).value;
        fail(ErrorKind::data, "{} ({}) and {} ({}) overlap{}; {}", name_row_(a),
             describe_range(table_, a), name_row_(b), describe_range(table_, b), for_key(a),
             touch ? "use --half-open if a range stops short of its upper bound, or else --overlap "
                     "first, last or narrowest"
                   : "choose one with --overlap first, last or narrowest");
    }

    /// Sweeps along the line with the rows that cover the current place, the winner on top.
    void add_ranges(std::span<const std::uint32_t> rows) {
        const auto loses = [&](std::uint32_t a, std::uint32_t b) { return intervals_.beats(b, a); };
        std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, decltype(loses)> open(loses);
        Point here;
        const auto advance_to = [&](Point limit) {
            while (!open.empty() && (here < limit || intervals_.end(open.top()) <= here)) {
                const Point stop = std::min(limit, intervals_.end(open.top()));
                if (here < stop) {
                    add_stretch(open.top(), here, stop);
                    here = stop;
                } else {
                    open.pop();
                }
            }
            here = limit;
        };
        for (const std::uint32_t row : rows) {
            if (intervals_.begin(row) == intervals_.end(row)) {
                continue;
            }
            advance_to(intervals_.begin(row));
            if (!open.empty() && table_.definition.overlap == Overlap::refuse) {
                refuse_overlap(open.top(), row);
            }
            open.push(row);
        }
        advance_to({std::numeric_limits<std::uint64_t>::max(), Point::end_of_line});
    }

    void add_stretch(std::uint32_t row, Point begin, Point end) {
        const bool continues =
            segments_.rows.size() > segments_.begins.back() && begin == last_end_;
        last_end_ = end;
        if (continues && segments_.rows.back() == row) {
            segments_.lasts.pop_back();
            segments_.tails.pop_back();
        } else {
            const bool in_gap = begin.side == Point::above;
            if (in_gap && begin.value == std::numeric_limits<std::uint64_t>::max()) {
                return;
            }
            if (in_gap && continues) {
                segments_.tails.back() = Segments::next_segment;
            }
            segments_.rows.push_back(row);
            segments_.firsts.push_back(begin.value + (in_gap ? 1 : 0));
        }
        segments_.lasts.push_back(end.value - (end.side == Point::at ? 1 : 0));
        segments_.tails.push_back(end.side == Point::above ? Segments::nobody
                                                           : Segments::this_segment);
    }

    const TableData& table_;
    const RowNamer& name_row_;
    Intervals intervals_;
    Segments segments_;
    Point last_end_;
};

} // namespace

std::vector<std::uint64_t> first_values(const TableData& table) {
    const Segments& segments = table.segments;
    if (table.kind() == TableKind::range) {
        return segments.firsts;
    }
    const ColumnView times = table.searched_column();
    std::vector<std::uint64_t> firsts = large_vector<std::uint64_t>(segments.rows.size());
    parallel_blocks(firsts.size(), 1 << 17, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            firsts[i] = ordered_at(times, segments.rows[i]);
        }
    });
    return firsts;
}

Segments make_segments(const TableData& table, const RowNamer& name_row) {
    if (table.kind() == TableKind::asof) {
        check_asof(table, name_row);
    } else {
        check_ranges(table, name_row);
    }
    return SegmentMaker(table, name_row).make();
}

} // namespace texeldb::detail
