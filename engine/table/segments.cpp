#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "table/intervals.hpp"

#include <algorithm>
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
    const auto is_bad = [&](std::size_t row) {
        return view.is_null(row) ? !may_be_null : is_float(type) && std::isnan(view.number(row));
    };
    const bool can_fail = is_float(type) || view.nulls() != nullptr;
    if (const auto row = parallel_find(can_fail ? column.size() : 0, is_bad)) {
        fail(ErrorKind::data, "{}: column '{}' is {}, which has no place in an order",
             name_row(*row), column.name(), view.is_null(*row) ? "null" : "NaN");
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
    const auto is_reversed = [&](std::size_t row) {
        return intervals.begin(row).value > intervals.end(row).value;
    };
    if (const auto row = parallel_find(table.rows(), is_reversed)) {
        fail(ErrorKind::data, "{}: the range {} is reversed; '{}' may not be above '{}'",
             name_row(*row), describe_range(table, *row), low.name(), high.name());
    }
}

Segments::Bounds bounds_between(Point begin, Point end) {
    return {begin.value + (begin.side == Point::above ? 1 : 0),
            end.value - (end.side == Point::at ? 1 : 0),
            end.side == Point::above ? Segments::nobody : Segments::this_segment};
}

class SegmentMaker {
public:
    SegmentMaker(const TableData& table, const RowNamer& name_row)
        : table_(table), name_row_(name_row), intervals_(table),
          is_asof_(table.kind() == TableKind::asof) {}

    Segments make() && {
        const bool have_ends = !is_asof_ || table_.definition.tolerance;
        const std::vector<std::uint32_t> whole{0, static_cast<std::uint32_t>(table_.rows())};
        if (!table_.keys && are_segments(PlaceRows(table_.rows()), whole)) {
            return {whole, PlaceRows(table_.rows()), have_ends};
        }
        Grouping groups = group_rows(table_.keys, table_.rows());
        if (!are_segments(PlaceRows(groups.rows), groups.begins)) {
            sort_groups(groups);
            if (!are_segments(PlaceRows(groups.rows), groups.begins)) {
                groups = settle(groups);
            }
        }
        return {std::move(groups.begins), PlaceRows::owning(std::move(groups.rows)), have_ends,
                std::move(cut_)};
    }

private:
    /// Whether each row covers something, all of it past the row before in its group.
    [[nodiscard]] bool are_segments(const PlaceRows& rows,
                                    std::span<const std::uint32_t> group_begins) const {
        const auto follows = [&](std::size_t before, std::size_t row) {
            return is_asof_ ? intervals_.begin(before) < intervals_.begin(row)
                            : intervals_.end(before) <= intervals_.begin(row);
        };
        return !parallel_find(rows.size(), [&](std::size_t i) {
            intervals_.fetch_ahead(rows, i);
            return (!is_asof_ && is_empty(rows(i))) ||
                   (i > 0 && !follows(rows(i - 1), rows(i)) &&
                    !std::ranges::binary_search(group_begins, i));
        });
    }

    [[nodiscard]] bool is_empty(std::size_t row) const {
        return intervals_.begin(row) == intervals_.end(row);
    }

    void sort_groups(Grouping& groups) const {
        const auto begin_of = [&](std::uint32_t row) { return intervals_.begin(row).value; };
        const std::size_t block = 1 + (groups.slots() << 16) / (table_.rows() + 1);
        parallel_blocks(groups.slots(), block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t slot = begin; slot < end; ++slot) {
                if (!std::ranges::is_sorted(groups.of_slot(slot), {}, begin_of)) {
                    sort_rows(groups.of_slot(slot), begin_of);
                }
            }
        });
    }

    /// Applies the rules for duplicates and overlaps, and gives the row of each segment.
    Grouping settle(Grouping& sorted) {
        for (std::size_t slot = 0; slot < sorted.slots(); ++slot) {
            is_asof_ ? add_series(sorted.of_slot(slot)) : add_ranges(sorted.of_slot(slot));
            settled_.begins.push_back(static_cast<std::uint32_t>(settled_.rows.size()));
        }
        return std::move(settled_);
    }

    [[nodiscard]] std::string for_key(std::size_t row) const {
        return table_.keys ? " for " + table_.describe_key(row) : "";
    }

    void add_series(std::span<const std::uint32_t> rows) {
        const TableDefinition& rules = table_.definition;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (i == 0 || intervals_.begin(rows[i]) != intervals_.begin(rows[i - 1])) {
                settled_.rows.push_back(rows[i]);
            } else if (rules.duplicates == Duplicates::last) {
                settled_.rows.back() = rows[i];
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
            if (is_empty(row)) {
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
        const bool continues = settled_.rows.size() > settled_.begins.back() && begin == last_end_;
        const bool in_gap = begin.side == Point::above;
        last_end_ = end;
        if (continues && settled_.rows.back() == row) {
            cut_.back() = bounds_between({cut_.back().first}, end);
        } else if (!in_gap || begin.value != std::numeric_limits<std::uint64_t>::max()) {
            if (in_gap && continues) {
                cut_.back().tail = Segments::next_segment;
            }
            settled_.rows.push_back(row);
            cut_.push_back(bounds_between(begin, end));
        }
    }

    const TableData& table_;
    const RowNamer& name_row_;
    Intervals intervals_;
    bool is_asof_;
    Grouping settled_{{}, {0}};
    std::vector<Segments::Bounds> cut_;
    Point last_end_;
};

} // namespace

SortedKeys first_values(const TableData& table) {
    const Segments& segments = table.segments;
    const ColumnView firsts = table.searched_column();
    if (!segments.cut.empty()) {
        return {segments.cut.size(), [&](std::size_t i) { return segments.cut[i].first; }};
    }
    return visit_storage(firsts.type().element, [&]<class T>(T) {
        return SortedKeys{segments.rows.size(), [&segments, firsts](std::size_t i) {
                              segments.rows.fetch_ahead(firsts.data(), sizeof(T), i);
                              const std::size_t row = segments.rows(i);
                              return firsts.is_null(row) ? 0 : ordered(load<T>(firsts.data(), row));
                          }};
    });
}

std::function<Segments::Bounds(std::size_t)> segment_bounds(const TableData& table) {
    return [&segments = table.segments, intervals = Intervals(table)](std::size_t i) {
        if (!segments.cut.empty()) {
            return segments.cut[i];
        }
        intervals.fetch_ahead(segments.rows, i);
        return bounds_between(intervals.begin(segments.rows(i)), intervals.end(segments.rows(i)));
    };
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
