#include "table/index/overlaps.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"

#include <algorithm>
#include <queue>

namespace texeldb::detail {
namespace {

using Rows = std::vector<std::uint32_t>;

constexpr std::size_t least_block = 1 << 14;

/// The lines of all keys, end to end: a slot, and a point on its line.
using Place = std::pair<std::uint32_t, Point>;

/// Rows written to memory that has room for them. One that comes twice running counts once.
class RowList {
public:
    RowList() = default;
    explicit RowList(std::uint32_t* room) : room_(room) {}

    void add(std::uint32_t row) {
        if (size_ == 0 || room_[size_ - 1] != row) {
            room_[size_++] = row;
        }
    }
    [[nodiscard]] std::span<const std::uint32_t> rows() const { return {room_, size_}; }

private:
    std::uint32_t* room_ = nullptr;
    std::size_t size_ = 0;
};

/// Moves along the line with the ranges that cover its place, and lists those that win.
class Sweep {
public:
    Sweep(Place start, RowList& winners) : here_(start), winners_(winners) {}

    void open(Intervals::Rank rank, std::uint32_t row, Place end) { open_.push({rank, row, end}); }
    [[nodiscard]] std::optional<std::uint32_t> winner() const {
        return open_.empty() ? std::nullopt : std::optional(open_.top().row);
    }

    void advance_to(Place limit) {
        for (; !open_.empty(); open_.pop()) {
            const Open& top = open_.top();
            if (here_ < std::min(limit, top.end) && here_.second != beyond_all_values) {
                winners_.add(top.row);
            }
            if (limit < top.end) {
                break;
            }
            here_ = std::max(here_, top.end);
        }
        here_ = limit;
    }

private:
    static constexpr Point beyond_all_values{std::numeric_limits<std::uint64_t>::max(),
                                             Point::above};

    struct Open {
        Intervals::Rank rank;
        std::uint32_t row;
        Place end;

        bool operator<(const Open& other) const { return rank > other.rank; }
    };

    std::priority_queue<Open> open_;
    Place here_;
    RowList& winners_;
};

/// Works on blocks of the sorted rows, one core to each.
class Settler {
public:
    Settler(const TableData& table, const PlaceRows& sorted, const RowNamer& name_row)
        : table_(table), rules_(table.definition), sorted_(sorted), name_row_(name_row),
          intervals_(table), block_(std::max(least_block, sorted.size() / (4 * core_count()))) {}

    [[nodiscard]] Rows settle_series() const {
        return collect(block_, std::bind_front(&Settler::list_distinct, this));
    }

    Rows settle_ranges() {
        lasting_ = collect(block_, std::bind_front(&Settler::list_lasting, this));
        // Every block goes through these, so ranges nested too deeply are left to one core.
        if (lasting_.size() > block_) {
            lasting_ = {};
            block_ = sorted_.size();
        }
        // A segment starts with the block, or where a range begins or ends.
        return collect(1 + 2 * block_ + lasting_.size(),
                       std::bind_front(&Settler::list_winners, this));
    }

private:
    /// Joins the lists, of at most `most` rows, that the blocks give. They share one allocation,
    /// since memory that a thread frees may stay with that thread.
    [[nodiscard]] Rows
    collect(std::size_t most,
            const std::function<void(std::size_t, std::size_t, RowList&)>& list) const {
        std::vector<RowList> lists((sorted_.size() + block_ - 1) / block_);
        const auto memory = os::allocate_scratch(lists.size() * most * sizeof(std::uint32_t));
        parallel_blocks(sorted_.size(), block_, [&](std::size_t first, std::size_t end) {
            RowList rows(reinterpret_cast<std::uint32_t*>(memory.get()) + first / block_ * most);
            list(first, end, rows);
            lists[first / block_] = rows;
        });
        std::size_t count = 0;
        std::ranges::for_each(lists, [&](const RowList& part) { count += part.rows().size(); });
        Rows all = room_for<std::uint32_t>(count);
        for (const RowList& part : lists) {
            const std::span rows = part.rows();
            const bool repeats = !all.empty() && !rows.empty() && all.back() == rows.front();
            all.insert(all.end(), rows.begin() + (repeats ? 1 : 0), rows.end());
        }
        return all;
    }

    [[nodiscard]] Place begin_of(const Interval& one) const {
        return {table_.slot_of(one.row), one.begin};
    }
    [[nodiscard]] Place end_of(const Interval& one) const {
        return {table_.slot_of(one.row), one.end};
    }
    /// Where the `i`th sorted row begins, or else a place past them all.
    [[nodiscard]] Place border(std::size_t i) const {
        return i < sorted_.size() ? begin_of(intervals_.of(sorted_(i))) : Place{no_row, {}};
    }

    /// One row for each key and time.
    void list_distinct(std::size_t first, std::size_t end, RowList& kept) const {
        for (std::size_t i = first; i < end; ++i) {
            const bool loses = rules_.duplicates == Duplicates::last
                                   ? border(i + 1) == border(i)
                                   : i > 0 && border(i - 1) == border(i);
            if (!loses) {
                kept.add(static_cast<std::uint32_t>(sorted_(i)));
            } else if (rules_.duplicates == Duplicates::refuse) {
                refuse_duplicate(sorted_(i - 1), sorted_(i));
            }
        }
    }

    /// The ranges of a block that reach into the next.
    void list_lasting(std::size_t first, std::size_t end, RowList& lasting) const {
        for_each_read(intervals_.reader(sorted_), first, end,
                      [&, limit = border(end)](std::size_t, const Interval& range) {
                          if (limit < end_of(range)) {
                              lasting.add(range.row);
                          }
                      });
    }

    void list_winners(std::size_t first, std::size_t end, RowList& winners) const {
        const std::pair start(border(first), static_cast<std::uint32_t>(sorted_(first)));
        Sweep sweep(start.first, winners);
        for (const std::uint32_t row : lasting_) {
            const Interval range = intervals_.of(row);
            if (std::pair(begin_of(range), row) < start && start.first < end_of(range)) {
                sweep.open(intervals_.rank(range), row, end_of(range));
            }
        }
        for_each_read(
            intervals_.reader(sorted_), first, end, [&](std::size_t, const Interval& range) {
                if (intervals_.is_empty(range)) {
                    return;
                }
                sweep.advance_to(begin_of(range));
                if (const auto other = sweep.winner(); other && rules_.overlap == Overlap::refuse) {
                    refuse_overlap(*other, range.row);
                }
                sweep.open(intervals_.rank(range), range.row, end_of(range));
            });
        sweep.advance_to(border(end));
    }

    [[nodiscard]] std::string for_key(std::size_t row) const {
        return table_.keys ? " for " + table_.describe_key(row) : "";
    }

    [[noreturn]] void refuse_duplicate(std::size_t a, std::size_t b) const {
        fail(ErrorKind::data,
             "{} and {} both have {} = {}{}; choose one with --duplicates first or last",
             name_row_(a), name_row_(b), rules_.asof, table_.searched_column().format(b),
             for_key(b));
    }

    [[noreturn]] void refuse_overlap(std::size_t a, std::size_t b) const {
        const bool touch = intervals_.end(a).value == intervals_.begin(b).value;
        fail(ErrorKind::data, "{} ({}) and {} ({}) overlap{}; {}", name_row_(a),
             describe_range(table_, a), name_row_(b), describe_range(table_, b), for_key(a),
             touch ? "use --half-open if a range stops short of its upper bound, or else --overlap "
                     "first, last or narrowest"
                   : "choose one with --overlap first, last or narrowest");
    }

    const TableData& table_;
    const TableDefinition& rules_;
    const PlaceRows& sorted_;
    const RowNamer& name_row_;
    Intervals intervals_;
    std::size_t block_;
    Rows lasting_;
};

} // namespace

Rows settle_overlaps(const TableData& table, const PlaceRows& sorted, const RowNamer& name_row) {
    Settler settler(table, sorted, name_row);
    return table.kind() == TableKind::asof ? settler.settle_series() : settler.settle_ranges();
}

std::string describe_range(const TableData& table, std::size_t row) {
    const auto bound = [&](const std::string& name) {
        const Column& column = table.column(name);
        return column.is_null(row) ? "open" : column.format(row);
    };
    return fmt::format("{} to {}", bound(table.definition.low), bound(table.definition.high));
}

} // namespace texeldb::detail
