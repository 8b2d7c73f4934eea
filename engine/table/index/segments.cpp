#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "table/index/overlaps.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
namespace {

constexpr std::size_t bounds_per_block = 1 << 15;

void check_bound(const Column& column, bool may_be_null, const RowNamer& name_row) {
    const Type type = column.type().element;
    if (column.type().is_vector() || type == Type::float16 || !(is_number(type) || is_time(type))) {
        fail(ErrorKind::data,
             "column '{}' holds {}, but ranges and as-of need integers, float32, float64, dates "
             "or timestamps; ranges may also be of addresses",
             column.name(), to_string(column.type()));
    }
    const ColumnView view = column;
    const bool can_fail = is_float(type) || view.nulls() != nullptr;
    const auto row = visit_storage(type, [&]<class T>(T) {
        return parallel_find(can_fail ? column.size() : 0, [&](std::size_t at) {
            return view.is_null(at) ? !may_be_null
                                    : std::isnan(to_double(load<T>(view.data(), at)));
        });
    });
    if (row) {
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

void check_ranges(const TableData& table, const RowNamer& name_row) {
    const Column& low = table.column(table.definition.low);
    const Column& high = table.column(table.definition.high);
    for (const Column* const bound : {&low, &high}) {
        if (bound->type() != Type::ip) {
            check_bound(*bound, true, name_row);
        }
    }
    if (low.type() != high.type()) {
        fail(ErrorKind::data, "bound '{}' holds {}, but '{}' holds {}", low.name(),
             to_string(low.type()), high.name(), to_string(high.type()));
    }
    const Intervals intervals(table);
    const PlaceRows rows(table.rows());
    const auto check = [&](std::size_t row, const Interval& range) {
        if (range.begin.value > range.end.value) {
            fail(ErrorKind::data, "{}: the range {} is reversed; '{}' may not be above '{}'",
                 name_row(row), describe_range(table, row), low.name(), high.name());
        }
    };
    parallel_blocks(rows.size(), bounds_per_block, [&](std::size_t begin, std::size_t end) {
        for_each_read(intervals.reader(rows), begin, end, check);
    });
}

class SegmentMaker {
public:
    explicit SegmentMaker(const TableData& table) : table_(table), intervals_(table) {}

    Segments make(const PlaceRows& stored_order, const RowNamer& name_row) && {
        made_.have_ends = !is_asof_ || table_.definition.tolerance;
        const bool is_stored = stored_order.size() != 0;
        const PlaceRows& likely = is_stored ? stored_order : PlaceRows(table_.rows());
        Fit fit = fit_of(likely);
        if (fit == Fit::unsorted) {
            sort();
            fit = fit_of(made_.rows);
        } else {
            made_.order = stored_order;
            take(likely);
        }
        if (fit == Fit::overlapping) {
            take(PlaceRows::owning(settle_overlaps(table_, made_.rows, name_row)));
            made_.are_cut = !is_asof_;
        }
        return std::move(made_);
    }

private:
    /// How far a list of rows is from being the segments. Only an unsorted one can lack a row.
    enum class Fit : std::uint8_t { unsorted, overlapping, segments };

    [[nodiscard]] Fit fit_of(const PlaceRows& rows) const {
        const std::span list = rows.list();
        if (rows.size() != table_.rows() ||
            parallel_find(list.size(), [&](std::size_t i) { return list[i] >= list.size(); })) {
            return Fit::unsorted;
        }
        Fit worst = Fit::segments;
        parallel_blocks(rows.size(), bounds_per_block, [&](std::size_t begin, std::size_t end) {
            if (std::atomic_ref(worst).load(std::memory_order_relaxed) != Fit::unsorted) {
                lower_to(worst, fit_of(rows, begin, end));
            }
        });
        return worst;
    }

    [[nodiscard]] Fit fit_of(const PlaceRows& rows, std::size_t begin, std::size_t end) const {
        Fit worst = Fit::segments;
        Interval before = intervals_.of(rows(begin == 0 ? 0 : begin - 1));
        for_each_read(
            intervals_.reader(rows), begin, end, [&](std::size_t i, const Interval& next) {
                worst = std::min({worst, i == 0 ? Fit::segments : fit_of(before, next),
                                  intervals_.is_empty(next) ? Fit::overlapping : Fit::segments});
                before = next;
            });
        return worst;
    }

    [[nodiscard]] Fit fit_of(const Interval& a, const Interval& b) const {
        if (table_.slot_of(a.row) != table_.slot_of(b.row)) {
            return table_.slot_of(a.row) < table_.slot_of(b.row) ? Fit::segments : Fit::unsorted;
        }
        if (a.begin.value >= b.begin.value) {
            return a.begin == b.begin && a.row < b.row ? Fit::overlapping : Fit::unsorted;
        }
        return is_asof_ || a.end <= b.begin ? Fit::segments : Fit::overlapping;
    }

    /// The rows are in order of their slots.
    void take(PlaceRows rows) {
        made_.rows = std::move(rows);
        const std::size_t count = made_.rows.size();
        const std::size_t slots = table_.keys ? table_.keys->slots() : 1;
        made_.begins.assign(slots + 1, static_cast<std::uint32_t>(count));
        made_.begins[0] = 0;
        parallel_blocks(
            table_.keys ? count : 0, bounds_per_block, [&](std::size_t begin, std::size_t end) {
                std::size_t slot = begin == 0 ? 0 : table_.slot_of(made_.rows(begin - 1)) + 1;
                for (std::size_t i = begin; i < end; ++i) {
                    for (; slot <= table_.slot_of(made_.rows(i)); ++slot) {
                        made_.begins[slot] = static_cast<std::uint32_t>(i);
                    }
                }
            });
    }

    void sort() {
        Grouping groups = group_rows(table_.keys, table_.rows());
        std::atomic<bool> came_in_order = true;
        const auto begin_of = [&](std::uint32_t row) { return intervals_.begin(row).value; };
        const std::size_t block = 1 + (groups.slots() << 16) / (table_.rows() + 1);
        parallel_blocks(groups.slots(), block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t slot = begin; slot < end; ++slot) {
                if (!std::ranges::is_sorted(groups.of_slot(slot), {}, begin_of)) {
                    sort_rows(groups.of_slot(slot), begin_of);
                    came_in_order = false;
                }
            }
        });
        made_.begins = std::move(groups.begins);
        made_.rows = PlaceRows::owning(std::move(groups.rows));
        made_.order = came_in_order ? PlaceRows(0) : made_.rows;
    }

    const TableData& table_;
    Intervals intervals_;
    bool is_asof_ = table_.kind() == TableKind::asof;
    Segments made_;
};

/// Where ranges overlap, the rows of two segments in a row say where they meet: at the second's
/// beginning if it wins, and otherwise at the first's end.
class SegmentEdges {
public:
    explicit SegmentEdges(const TableData& table) : segments_(table.segments), intervals_(table) {}

    void read_firsts(std::size_t first, std::span<std::uint64_t> firsts) const {
        Interval before = intervals_.of(segments_.rows(first == 0 ? 0 : first - 1));
        for_each_read(intervals_.reader(segments_.rows), first, first + firsts.size(),
                      [&](std::size_t i, const Interval& own) {
                          const Point point = begin(i, before, own);
                          firsts[i - first] = point.value + (point.side == Point::above ? 1 : 0);
                          before = own;
                      });
    }

    void read_ends(std::size_t first, std::span<Segments::End> ends) const {
        const std::size_t end = first + ends.size();
        Interval before;
        for_each_read(
            intervals_.reader(segments_.rows), first, std::min(end + 1, segments_.rows.size()),
            [&](std::size_t i, const Interval& own) {
                if (i < end) {
                    ends[i - first] = end_at(own.end, Segments::nobody);
                }
                if (i > first && overlaps(i, before, own)) {
                    ends[i - first - 1] = end_at(begin(i, before, own), Segments::next_segment);
                }
                before = own;
            });
    }

private:
    static Segments::End end_at(Point point, Segments::Tail gap_above) {
        return {point.value - (point.side == Point::at ? 1 : 0),
                point.side == Point::above ? gap_above : Segments::this_segment};
    }

    /// Whether the rows of segment `i` and of the one before it overlap.
    [[nodiscard]] bool overlaps(std::size_t i, const Interval& before, const Interval& own) const {
        return segments_.are_cut && own.begin < before.end && i != 0 &&
               (segments_.begins.size() == 2 || !std::ranges::binary_search(segments_.begins, i));
    }

    [[nodiscard]] Point begin(std::size_t i, const Interval& before, const Interval& own) const {
        if (!overlaps(i, before, own) || own.end <= before.end) {
            return own.begin;
        }
        const bool cuts_in =
            before.begin < own.begin && intervals_.rank(own) < intervals_.rank(before);
        return cuts_in ? own.begin : before.end;
    }

    const Segments& segments_;
    Intervals intervals_;
};

} // namespace

SortedKeys first_values(const TableData& table) {
    const Segments& segments = table.segments;
    const ColumnView firsts = table.indexed_column();
    if (segments.are_cut) {
        return {segments.rows.size(),
                std::bind_front(&SegmentEdges::read_firsts, SegmentEdges(table))};
    }
    return {segments.rows.size(),
            [&rows = segments.rows, firsts](std::size_t first, std::span<std::uint64_t> values) {
                rows.read_ordered(firsts, first, values);
                rows.for_each(first, firsts.nulls() != nullptr ? values.size() : 0,
                              [&](std::size_t i, std::size_t row) {
                                  values[i] = firsts.is_null(row) ? 0 : values[i];
                              });
            }};
}

BatchReader<Segments::End> segment_ends(const TableData& table) {
    return std::bind_front(&SegmentEdges::read_ends, SegmentEdges(table));
}

std::uint64_t tolerance_bits(const TableData& table) {
    const double tolerance = table.definition.tolerance.value_or(0);
    const ColumnType type = table.searched_column().type();
    if (is_float(type.element)) {
        return type == Type::float32 ? std::bit_cast<std::uint32_t>(static_cast<float>(tolerance))
                                     : std::bit_cast<std::uint64_t>(tolerance);
    }
    return tolerance >= 0x1p64 ? ~std::uint64_t{0} : static_cast<std::uint64_t>(tolerance);
}

Segments make_segments(const TableData& table, const RowNamer& name_row,
                       const PlaceRows& stored_order) {
    if (table.kind() == TableKind::asof) {
        check_asof(table, name_row);
    } else {
        check_ranges(table, name_row);
    }
    return SegmentMaker(table).make(stored_order, name_row);
}

} // namespace texeldb::detail
