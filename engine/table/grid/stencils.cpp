#include "table/grid/stencils.hpp"

#include "base/parallel.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {
namespace {

using Index = std::ptrdiff_t;

/// Knots of an axis with no step among them.
struct Stretch {
    std::size_t first = 0;
    std::vector<double> knots; ///< From the first, on the scale that is interpolated in.
    bool periodic = false;

    [[nodiscard]] Index cells() const { return std::ssize(knots) - 1; }
    /// A periodic one goes on round its seam.
    [[nodiscard]] double place(Index knot) const {
        const Index turns = periodic ? floor_divide(knot, cells()) : 0;
        return knots[knot - turns * cells()] + static_cast<double>(turns) * knots.back();
    }
    [[nodiscard]] Index within(Index knot) const {
        return periodic ? knot - floor_divide(knot, cells()) * cells() : knot;
    }
};

std::vector<Stretch> stretches_of(const TableData& grid, std::size_t number) {
    const Axis& axis = grid.definition.axes[number];
    const Knots knots = grid.exact_knots(number);
    std::vector<Stretch> all;
    for (const KnotRun& run : grid.lattice.axes[number].runs) {
        for (std::size_t knot = run.begin; knot < run.end; ++knot) {
            if (knot == run.begin || knots[knot] == knots[knot - 1]) {
                all.push_back({knot, {}});
            }
            Stretch& stretch = all.back();
            stretch.knots.push_back(width_between(knots[stretch.first], knots[knot], axis.log));
            stretch.periodic =
                axis.edge == Edge::wrap && run.size() > 1 && stretch.knots.size() == run.size();
        }
    }
    return all;
}

template <class PlaceOf>
void set_places(CellStencil& stencil, const Stretch& stretch, Index cell, const PlaceOf& place_of) {
    const double low = stretch.place(cell);
    for (Index i = 0; i < std::ssize(stencil.places); ++i) {
        stencil.places.at(i) = (place_of(i - 4) - low) / (stretch.place(cell + 1) - low);
    }
}

/// For the nodes on either side of the cell, which suits a periodic spline too.
CellStencil centred_stencil(const Stretch& stretch, Index cell, Index taps, bool are_coefficients) {
    CellStencil stencil;
    const auto is_listed = [&](Index knot) { return knot >= 0 && knot <= stretch.cells(); };
    for (Index tap = 0; tap < taps; ++tap) {
        const Index knot = cell + 1 - taps / 2 + tap;
        if (is_listed(knot) || stretch.periodic) {
            const Index own = is_listed(knot) && !are_coefficients ? knot : stretch.within(knot);
            stencil.taps.at(6 - taps + tap) = static_cast<std::uint32_t>(stretch.first + own);
        }
    }
    set_places(stencil, stretch, cell, [&](Index offset) {
        const Index knot = cell + offset;
        const Index nearest = stretch.periodic ? knot : std::clamp<Index>(knot, 0, stretch.cells());
        return stretch.place(nearest) + static_cast<double>(knot - nearest) * stretch.knots.back();
    });
    return stencil;
}

/// The nodes next to each end are not knots of the spline, which leaves it a coefficient for each
/// node. With too few nodes for its degree, it is the one polynomial through them.
CellStencil not_a_knot_stencil(const Stretch& stretch, Index cell, Index most_taps) {
    const Index count = stretch.cells() + 1;
    const Index taps = std::min(most_taps, count);
    const Index first = std::clamp<Index>(cell + 1 - most_taps / 2, 0, count - taps);
    CellStencil stencil;
    std::iota(stencil.taps.end() - taps, stencil.taps.end(),
              static_cast<std::uint32_t>(stretch.first + first));
    set_places(stencil, stretch, cell, [&](Index offset) {
        const Index knot = first + taps - 1 + offset;
        return stretch.knots[knot < taps ? 0 : knot >= count ? count - 1 : knot - taps / 2];
    });
    return stencil;
}

/// The weights of a stencil's taps at a place: de Boor's recurrence, run backwards.
std::array<double, 6> weights_at(const CellStencil& stencil, double t) {
    std::array<double, 6> weights{0, 0, 0, 0, 0, 1};
    for (std::size_t level = 0; level < 5 && stencil.taps.at(4 - level) != no_row; ++level) {
        for (std::size_t tap = 5 - level; tap < 6; ++tap) {
            const double low = stencil.places.at(tap - 1);
            const double share = (t - low) / (stencil.places.at(tap + level) - low);
            weights.at(tap - 1) += (1 - share) * weights.at(tap);
            weights.at(tap) *= share;
        }
    }
    return weights;
}

/// The equations that make a spline pass through its nodes, factored once for any number of lines.
/// Their matrix is totally positive, so it needs no pivots.
class Collocation {
public:
    Collocation(const Stretch& stretch, Index taps)
        : stretch_(stretch), margin_(stretch.periodic ? 96 : 0) {
        Stretch open;
        for (Index knot = -margin_; knot <= stretch.cells() + margin_; ++knot) {
            open.knots.push_back(stretch.place(knot));
        }
        rows_.resize(open.knots.size());
        for (Index row = 0; row < std::ssize(rows_); ++row) {
            const Index cell = std::min(row, open.cells() - 1);
            const CellStencil stencil = not_a_knot_stencil(open, cell, taps);
            const std::array weights = weights_at(stencil, row == cell ? 0 : 1);
            for (std::size_t tap = 0; tap < weights.size(); ++tap) {
                if (stencil.taps.at(tap) != no_row) {
                    at(row, stencil.taps.at(tap)) = weights.at(tap);
                }
            }
            eliminate(row);
        }
    }

    /// Replaces the stretch's values, which lie `stride` apart, with their coefficients.
    void fit(double* line, std::size_t stride, std::vector<double>& work) const {
        const Index count = std::ssize(rows_);
        const auto own = [&](Index knot) -> double& {
            return line[(stretch_.first + knot) * stride];
        };
        work.resize(rows_.size());
        for (Index row = 0; row < count; ++row) {
            work[row] = own(stretch_.within(row - margin_));
            for (Index column = std::max<Index>(row - reach, 0); column < row; ++column) {
                work[row] -= at(row, column) * work[column];
            }
        }
        for (Index row = count; row-- > 0;) {
            for (Index column = row + 1; column < std::min(row + reach + 1, count); ++column) {
                work[row] -= at(row, column) * work[column];
            }
            work[row] /= at(row, row);
        }
        for (Index knot = 0; knot <= stretch_.cells(); ++knot) {
            own(knot) = work[margin_ + knot];
        }
    }

private:
    static constexpr Index reach = 5;

    double& at(Index row, Index column) { return rows_[row].at(column - row + reach); }
    [[nodiscard]] double at(Index row, Index column) const {
        return rows_[row][column - row + reach];
    }

    void eliminate(Index row) {
        for (Index pivot = std::max<Index>(row - reach, 0); pivot < row; ++pivot) {
            at(row, pivot) /= at(pivot, pivot);
            for (Index column = pivot + 1; column <= pivot + reach; ++column) {
                at(row, column) -= at(row, pivot) * at(pivot, column);
            }
        }
    }

    const Stretch& stretch_;
    /// A periodic line is solved as an open one with this many more knots at each end, which is so
    /// far that how it ends is lost in rounding.
    Index margin_;
    std::vector<std::array<double, 2 * reach + 1>> rows_;
};

void fit_along(const TableData& grid, std::size_t axis, std::size_t stride,
               std::span<double> values) {
    const std::size_t count = grid.lattice.axes[axis].count;
    for (const Stretch& stretch : stretches_of(grid, axis)) {
        if (stretch.cells() == 0) {
            continue;
        }
        const Collocation equations(stretch, taps_of(grid.definition.method_of(axis)));
        parallel_blocks(values.size() / count, 256, [&](std::size_t begin, std::size_t end) {
            std::vector<double> work;
            for (std::size_t line = begin; line < end; ++line) {
                equations.fit(&values[line / stride * count * stride + line % stride], stride,
                              work);
            }
        });
    }
}

} // namespace

std::vector<CellStencil> stencils_of(const TableData& grid, std::size_t axis) {
    const Method method = grid.definition.method_of(axis);
    const Index taps = taps_of(method);
    std::vector<CellStencil> stencils(grid.lattice.axes[axis].count);
    for (const Stretch& stretch : stretches_of(grid, axis)) {
        for (Index cell = 0; cell < stretch.cells(); ++cell) {
            stencils[stretch.first + cell] =
                is_fitted(method) && !stretch.periodic
                    ? not_a_knot_stencil(stretch, cell, taps)
                    : centred_stencil(stretch, cell, taps, is_fitted(method));
        }
        // Where a cell starts at the last knot, it has no width, and is flat.
        const auto last = static_cast<std::uint32_t>(stretch.first + stretch.cells());
        std::fill_n(stencils[last].taps.begin() + (is_local_cubic(method) ? 5 - taps / 2 : 5),
                    is_local_cubic(method) ? 2 : 1, last);
    }
    return stencils;
}

std::vector<double> fitted_values(const TableData& grid, std::size_t column) {
    const std::vector<std::size_t> shape = grid.lattice.shape();
    const ScaledChannel channel(grid, column);
    std::vector<double> values(
        std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{}));
    for (std::size_t place = 0; place < values.size(); ++place) {
        std::size_t row = 0;
        std::size_t rest = place;
        for (const AxisKnots& axis : grid.lattice.axes | std::views::reverse) {
            row += axis.node_of(rest % axis.count) * axis.stride;
            rest /= axis.count;
        }
        values[place] = channel[row];
    }
    std::size_t stride = values.size();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        stride /= shape[axis];
        if (is_fitted(grid.definition.method_of(axis))) {
            fit_along(grid, axis, stride, values);
        }
    }
    return values;
}

} // namespace texeldb::detail
