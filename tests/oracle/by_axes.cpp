#include "oracle/by_axes.hpp"

#include "table/grid/slopes.hpp"
#include "table/grid/smooth.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail::oracle {
namespace {

using Numbers = std::vector<double>;

/// The knots around a cell, as far as nothing is missing and nothing steps.
struct Stretch {
    Numbers values;
    Numbers widths;
    std::size_t cell = 0;
    bool periodic = false;
};

/// Gauss's elimination. Each row ends with its right side.
Numbers solve(std::vector<Numbers> rows) {
    for (std::size_t pivot = 0; pivot < rows.size(); ++pivot) {
        std::swap(rows[pivot], *std::max_element(rows.begin() + static_cast<std::ptrdiff_t>(pivot),
                                                 rows.end(), [&](auto& a, auto& b) {
                                                     return std::abs(a[pivot]) < std::abs(b[pivot]);
                                                 }));
        for (Numbers& row : rows) {
            const double factor = &row == &rows[pivot] ? 0 : row[pivot] / rows[pivot][pivot];
            for (std::size_t i = pivot; factor != 0 && i < row.size(); ++i) {
                row[i] -= factor * rows[pivot][i];
            }
        }
    }
    Numbers unknowns(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        unknowns[i] = rows[i].back() / rows[i][i];
    }
    return unknowns;
}

/// A polynomial in the fraction of each cell, with as many derivatives in common as there can be.
double spline_at(const Stretch& line, std::size_t most_degree, double t) {
    const std::size_t cells = line.widths.size();
    const std::size_t degree = line.periodic ? most_degree : std::min(most_degree, cells);
    const std::size_t terms = degree + 1;
    std::vector<Numbers> rows;
    const auto add = [&](std::size_t cell, std::size_t order, double at, double factor) {
        for (std::size_t power = order; power < terms; ++power) {
            rows.back()[cell * terms + power] += factor * std::tgamma(power + 1) /
                                                 std::tgamma(power - order + 1) *
                                                 std::pow(at, power - order);
        }
    };
    for (std::size_t cell = 0; cell < cells; ++cell) {
        for (const std::size_t end : {0U, 1U}) {
            rows.emplace_back(cells * terms + 1).back() =
                line.values[line.periodic ? (cell + end) % cells : cell + end];
            add(cell, 0, static_cast<double>(end), 1);
        }
        const std::size_t next = (cell + 1) % cells;
        const bool is_knot =
            line.periodic || std::min(cell + 1, cells - cell - 1) > most_degree / 2;
        for (std::size_t order = 1;
             (next != 0 || line.periodic) && order < (is_knot ? degree : terms); ++order) {
            rows.emplace_back(cells * terms + 1);
            add(cell, order, 1, 1);
            add(next, order, 0, -std::pow(line.widths[cell] / line.widths[next], order));
        }
    }
    const Numbers coefficients = solve(std::move(rows));
    double value = 0;
    for (std::size_t power = terms; power-- > 0;) {
        value = value * t + coefficients[line.cell * terms + power];
    }
    return value;
}

double local_cubic_at(const Stretch& line, Method method, double t) {
    Numbers secants(line.widths.size());
    for (std::size_t cell = 0; cell < secants.size(); ++cell) {
        secants[cell] = (line.values[cell + 1] - line.values[cell]) / line.widths[cell];
    }
    Numbers slopes(line.values.size());
    method == Method::pchip
        ? pchip_slopes(line.widths, secants, line.periodic, slopes)
        : akima_slopes(secants, line.periodic, method == Method::makima, slopes);
    const double u = 1 - t;
    const std::size_t low = line.cell;
    return line.values[low] * u * u * (1 + 2 * t) + line.values[low + 1] * t * t * (1 + 2 * u) +
           (slopes[low] * u - slopes[low + 1] * t) * t * u * line.widths[low];
}

class Folder {
public:
    Folder(const TableData& grid, const PlainGrid::Cell& cell, std::size_t column)
        : grid_(grid), cell_(cell), channel_(grid, column), order_(folding_order(grid.definition)) {
    }

    /// With the first `levels` axes of the order still to be folded.
    [[nodiscard]] double fold(std::size_t levels, std::size_t row) const {
        if (levels == 0) {
            return channel_[row];
        }
        const std::size_t axis = order_[levels - 1];
        const AxisKnots& along = grid_.lattice.axes[axis];
        const PlainSpan& span = cell_.spans.at(axis);
        const Method method = grid_.definition.method_of(axis);
        const auto at = [&](std::size_t knot) {
            return fold(levels - 1, row + along.node_of(knot) * along.stride);
        };
        if (span.t == 0 || span.t == 1 || span.width == 0) {
            return at(span.t == 1 ? span.high : span.low);
        }
        if (method == Method::linear) {
            return (1 - span.t) * at(span.low) + span.t * at(span.high);
        }
        const Stretch line = line_around(axis, at);
        if (line.widths.empty()) {
            return std::nan("");
        }
        return is_fitted(method) ? spline_at(line, taps_of(method) - 1, span.t)
                                 : local_cubic_at(line, method, span.t);
    }

private:
    [[nodiscard]] Stretch line_around(std::size_t axis,
                                      const std::function<double(std::size_t)>& at) const {
        const Axis& rules = grid_.definition.axes[axis];
        const KnotRun run = axis == 0 ? cell_.curve : grid_.lattice.axes[axis].runs[0];
        const Knots knots = grid_.exact_knots(axis);
        const std::size_t low = cell_.spans.at(axis).low;
        // A local method that wraps sees three turns, so that a gap cuts it only where the gap is.
        const bool unrolls =
            rules.edge == Edge::wrap && is_local_cubic(grid_.definition.method_of(axis));
        const std::size_t cells = run.size() - 1;
        const std::size_t wanted = low - run.begin + (unrolls ? 2 * cells : 0);
        Numbers values;
        for (std::size_t knot = run.begin; knot < run.end; ++knot) {
            values.push_back(at(knot));
        }
        Stretch line;
        for (std::size_t cell = 0; cell < (unrolls ? 5 * cells : cells); ++cell) {
            const std::size_t own = cell % cells;
            const double width =
                width_between(knots[run.begin + own], knots[run.begin + own + 1], rules.log);
            if (width == 0 || !std::isfinite(values[own + 1] - values[own])) {
                if (cell >= wanted) {
                    return cell == wanted ? Stretch{} : line;
                }
                line = {};
                continue;
            }
            line.cell = cell == wanted ? line.widths.size() : line.cell;
            line.values.resize(line.widths.size());
            line.values.insert(line.values.end(), {values[own], values[own + 1]});
            line.widths.push_back(width);
        }
        line.periodic = rules.edge == Edge::wrap && !unrolls && line.widths.size() == cells;
        return line;
    }

    const TableData& grid_;
    const PlainGrid::Cell& cell_;
    ScaledChannel channel_;
    std::vector<std::size_t> order_;
};

} // namespace

PlainSample sample_by_axes(const TableData& grid, const PlainGrid::Cell& cell, std::size_t column) {
    const std::size_t axes = grid.lattice.axes.size();
    const auto value_in = [&](const PlainGrid::Cell& moved) {
        const double term = Folder(grid, moved, column).fold(axes, 0);
        return grid.is_log_channel(column) ? std::exp(term) : term;
    };
    PlainSample sample{value_in(cell)};
    for (std::size_t axis = 0; axis < axes; ++axis) {
        constexpr double step = 1e-6;
        const auto moved_by = [&](double shift) {
            PlainGrid::Cell moved = cell;
            moved.spans.at(axis).t += shift;
            return value_in(moved);
        };
        const double rate = cell.spans.at(axis).rate;
        const double slope = rate == 0 ? 0 : (moved_by(step) - moved_by(-step)) / (2 * step) * rate;
        sample.gradient.at(axis) = std::isnan(sample.value) ? sample.value : slope;
    }
    return sample;
}

} // namespace texeldb::detail::oracle
