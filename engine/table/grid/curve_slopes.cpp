#include "table/grid/curve_slopes.hpp"

#include "base/memory.hpp"
#include "table/grid/slopes.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

constexpr std::size_t window_knots = 2048;
/// A change in one slope of a spline moves the next by at most half as much, so knots this far
/// beyond a window are lost in rounding, and a long curve can be solved a window at a time.
constexpr std::size_t margin = 128;

class SlopeMaker {
public:
    SlopeMaker(const TableData& table, std::size_t column)
        : table_(table), axis_(table.definition.axes[0]), made_(table.lattice.axes[0]),
          knots_(table.exact_knots(0)), channel_(table, column) {}

    /// The slopes from `first` on, as far as its spline goes but not as far as `limit`.
    std::span<const double> solve_from(std::size_t first, std::size_t limit) {
        const KnotRun run = made_.runs[table_.slot_of(made_.node_of(first))];
        const std::size_t end = reach_up(first, std::min<std::size_t>(limit, run.end));
        const std::size_t low = reach_down(first, first - std::min(first - run.begin, margin));
        const std::size_t high = reach_up(end - 1, std::min<std::size_t>(end + margin, run.end));
        const bool periodic = axis_.edge == Edge::wrap && (low == run.begin || high == run.end) &&
                              reach_up(run.begin, run.end) == run.end;
        if (periodic && high - low < run.size()) {
            // The margins go on round the seam.
            const std::size_t cells = run.size() - 1;
            const std::size_t start = run.begin + (first - run.begin + cells - margin) % cells;
            solve(run, start, end - first + 2 * margin, false);
            return std::span(slopes_).subspan(margin, end - first);
        }
        solve(run, low, high - low - 1, periodic);
        return std::span(slopes_).subspan(first - low, end - first);
    }

private:
    [[nodiscard]] double value_at(std::size_t knot) const { return channel_[made_.node_of(knot)]; }

    [[nodiscard]] bool joins_knot_before(std::size_t knot) const {
        return knots_[knot] != knots_[knot - 1] && channel_.is_finite(made_.node_of(knot)) &&
               channel_.is_finite(made_.node_of(knot - 1));
    }

    /// The first knot of a knot's spline, or `limit`.
    [[nodiscard]] std::size_t reach_down(std::size_t knot, std::size_t limit) const {
        while (knot > limit && joins_knot_before(knot)) {
            --knot;
        }
        return knot;
    }

    /// The first knot past a knot's spline, or `limit`.
    [[nodiscard]] std::size_t reach_up(std::size_t knot, std::size_t limit) const {
        for (++knot; knot < limit && joins_knot_before(knot);) {
            ++knot;
        }
        return knot;
    }

    /// Over that many cells from a knot on. The run's first cell follows its last.
    void solve(KnotRun run, std::size_t knot, std::size_t cells, bool periodic) {
        widths_.resize(cells);
        secants_.resize(cells);
        slopes_.assign(cells + 1, 0);
        if (cells == 0) {
            return;
        }
        for (std::size_t cell = 0; cell < cells; ++cell, ++knot) {
            knot = knot + 1 == run.end ? run.begin : knot;
            widths_[cell] = width_between(knots_[knot], knots_[knot + 1], axis_.log);
            secants_[cell] = (value_at(knot + 1) - value_at(knot)) / widths_[cell];
        }
        if (const Method method = table_.definition.method_of(0); method == Method::pchip) {
            pchip_slopes(widths_, secants_, periodic, slopes_);
        } else if (is_local_cubic(method)) {
            akima_slopes(secants_, periodic, method == Method::makima, slopes_);
        } else {
            CubicSlopes(widths_, periodic).solve<double>(secants_, slopes_);
        }
    }

    const TableData& table_;
    const Axis& axis_;
    const AxisKnots& made_;
    Knots knots_;
    ScaledChannel channel_;
    std::vector<double> widths_;
    std::vector<double> secants_;
    std::vector<double> slopes_;
};

} // namespace

void make_curve_slopes(const TableData& table, std::size_t column, std::size_t begin,
                       std::size_t end, const SlopeSink& sink) {
    SlopeMaker maker(table, column);
    while (begin < end) {
        const std::span slopes = maker.solve_from(begin, std::min(end, begin + window_knots));
        sink(begin, slopes);
        begin += slopes.size();
    }
}

std::vector<double> curve_slopes(const TableData& table, std::size_t column) {
    std::vector<double> all = large_vector<double>(table.lattice.axes[0].count);
    parallel_blocks(all.size(), 16 * window_knots, [&](std::size_t begin, std::size_t end) {
        make_curve_slopes(table, column, begin, end,
                          [&](std::size_t first, std::span<const double> slopes) {
                              std::ranges::copy(slopes, &all[first]);
                          });
    });
    return all;
}

} // namespace texeldb::detail
