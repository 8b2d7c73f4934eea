#include "table/spline.hpp"

#include "base/memory.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace texeldb::detail {
namespace {

using Values = std::vector<double>;

constexpr std::size_t block_values = 1 << 16;

double width_of(double low, double high, bool log) {
    return log ? std::log1p((high - low) / low) : high - low;
}

/// A line of values, as the width and the slope of each cell.
struct Cells {
    Values width;
    Values slope;

    Cells(const Knots& knots, bool log, std::span<const double> values)
        : width(knots.size() - 1), slope(width.size()) {
        for (std::size_t i = 0; i < width.size(); ++i) {
            width[i] = width_of(knots[i], knots[i + 1], log);
            slope[i] = (values[i + 1] - values[i]) / width[i];
        }
    }
    [[nodiscard]] std::size_t size() const { return width.size(); }
};

struct Tridiagonal {
    Values below;
    Values diagonal;
    Values above;

    explicit Tridiagonal(std::size_t size) : below(size), diagonal(size), above(size) {}

    [[nodiscard]] Values solve(Values right) const {
        Values pivot = diagonal;
        for (std::size_t i = 1; i < right.size(); ++i) {
            const double factor = below[i] / pivot[i - 1];
            pivot[i] -= factor * above[i - 1];
            right[i] -= factor * right[i - 1];
        }
        for (std::size_t i = right.size(); i-- > 0;) {
            right[i] = (right[i] - (i + 1 < right.size() ? above[i] * right[i + 1] : 0)) / pivot[i];
        }
        return right;
    }

    /// Row i: the second derivative is continuous at the knot between these two cells.
    double join_smoothly(std::size_t i, const Cells& cells, std::size_t left, std::size_t right) {
        below[i] = cells.width[right];
        diagonal[i] = 2 * (cells.width[left] + cells.width[right]);
        above[i] = cells.width[left];
        return 3 *
               (cells.width[right] * cells.slope[left] + cells.width[left] * cells.slope[right]);
    }
};

/// The end slope of the parabola through the two cells at an end.
double parabola_slope(const Cells& cells, std::size_t outer, std::size_t inner) {
    const double share = cells.width[outer] / (cells.width[outer] + cells.width[inner]);
    return cells.slope[outer] + share * (cells.slope[outer] - cells.slope[inner]);
}

Values not_a_knot_slopes(const Cells& cells) {
    const std::size_t n = cells.size();
    if (n == 2) {
        const double first = parabola_slope(cells, 0, 1);
        return {first, 2 * cells.slope[0] - first, parabola_slope(cells, 1, 0)};
    }
    Tridiagonal system(n + 1);
    Values right(n + 1);
    for (std::size_t i = 1; i < n; ++i) {
        right[i] = system.join_smoothly(i, cells, i - 1, i);
    }
    // The two cells at each end are one cubic.
    const auto close_end = [&](std::size_t row, double& beside, std::size_t outer,
                               std::size_t inner) {
        const double a = cells.width[outer];
        const double b = cells.width[inner];
        system.diagonal[row] = b;
        beside = a + b;
        right[row] =
            ((3 * a + 2 * b) * b * cells.slope[outer] + a * a * cells.slope[inner]) / (a + b);
    };
    close_end(0, system.above[0], 0, 1);
    close_end(n, system.below[n], n - 1, n - 2);
    return system.solve(right);
}

/// Solves for the inner slopes as a function of the shared end slope, then for that.
Values periodic_slopes(const Cells& cells) {
    const std::size_t n = cells.size();
    Tridiagonal inner(n - 1);
    Values right(n - 1);
    for (std::size_t i = 1; i < n; ++i) {
        right[i - 1] = inner.join_smoothly(i - 1, cells, i - 1, i);
    }
    Values coupling(n - 1);
    coupling.front() -= inner.below.front();
    coupling.back() -= inner.above.back();
    const Values fixed = inner.solve(right);
    const Values moving = inner.solve(coupling);

    Tridiagonal seam(1);
    const double seam_right = seam.join_smoothly(0, cells, n - 1, 0);
    const double end =
        (seam_right - seam.below[0] * fixed.back() - seam.above[0] * fixed.front()) /
        (seam.diagonal[0] + seam.below[0] * moving.back() + seam.above[0] * moving.front());
    Values slopes(n + 1, end);
    for (std::size_t i = 1; i < n; ++i) {
        slopes[i] = fixed[i - 1] + moving[i - 1] * end;
    }
    return slopes;
}

bool same_direction(double a, double b) { return (a > 0 && b > 0) || (a < 0 && b < 0); }

/// Fritsch and Butland's weighted harmonic mean, which cannot overshoot.
double monotone_slope(const Cells& cells, std::size_t left, std::size_t right) {
    if (!same_direction(cells.slope[left], cells.slope[right])) {
        return 0;
    }
    const double left_weight = 2 * cells.width[right] + cells.width[left];
    const double right_weight = cells.width[right] + 2 * cells.width[left];
    return (left_weight + right_weight) /
           (left_weight / cells.slope[left] + right_weight / cells.slope[right]);
}

double monotone_end_slope(const Cells& cells, std::size_t outer, std::size_t inner) {
    const double slope = parabola_slope(cells, outer, inner);
    const double steepest = 3 * cells.slope[outer];
    if (!same_direction(slope, steepest)) {
        return 0;
    }
    return std::abs(slope) > std::abs(steepest) ? steepest : slope;
}

Values pchip_slopes(const Cells& cells, bool periodic) {
    const std::size_t n = cells.size();
    Values slopes(n + 1);
    for (std::size_t i = 1; i < n; ++i) {
        slopes[i] = monotone_slope(cells, i - 1, i);
    }
    slopes[0] = periodic ? monotone_slope(cells, n - 1, 0) : monotone_end_slope(cells, 0, 1);
    slopes[n] = periodic ? slopes[0] : monotone_end_slope(cells, n - 1, n - 2);
    return slopes;
}

Values slopes_of(const Cells& cells, Method method, bool periodic) {
    if (cells.size() < 2) {
        return Values(cells.size() + 1, cells.size() == 0 ? 0 : cells.slope[0]);
    }
    if (method == Method::pchip) {
        return pchip_slopes(cells, periodic);
    }
    return periodic ? periodic_slopes(cells) : not_a_knot_slopes(cells);
}

/// Knots are numbered with the last axis varying fastest.
std::size_t row_of_knot(const Lattice& lattice, std::size_t knot) {
    std::size_t row = 0;
    for (const AxisKnots& axis : lattice.axes | std::views::reverse) {
        row += axis.node_of(knot % axis.count) * axis.stride;
        knot /= axis.count;
    }
    return row;
}

Values values_at_knots(const TableData& table, std::size_t column) {
    const ColumnView channel = table.columns[column];
    const bool log = table.is_log_channel(column);
    std::size_t count = 1;
    std::ranges::for_each(table.lattice.axes, [&](const AxisKnots& axis) { count *= axis.count; });
    Values values = large_vector<double>(count);
    parallel_blocks(count, block_values, [&](std::size_t begin, std::size_t end) {
        for (std::size_t knot = begin; knot < end; ++knot) {
            const double value = channel.number(row_of_knot(table.lattice, knot));
            values[knot] = log ? std::log(value) : value;
        }
    });
    return values;
}

/// A coefficient is the spline's blossom at three neighbouring knots; the end knots count twice.
Values coefficients_of_line(const Axis& axis, const Knots& knots, const Values& values) {
    const Cells cells(knots, axis.log, values);
    const Values slopes = slopes_of(cells, Method::cubic, axis.edge == Edge::wrap);
    Values coefficients{values.front()};
    coefficients.reserve(values.size() + 2);
    for (std::size_t i = 0; i < knots.size(); ++i) {
        const double left = i > 0 ? cells.width[i - 1] : 0;
        const double right = i < cells.size() ? cells.width[i] : 0;
        const double bend =
            i < cells.size() ? cells.slope[i] - (2 * slopes[i] + slopes[i + 1]) / 3 : 0;
        coefficients.push_back(values[i] + (right - left) / 3 * slopes[i] - left * bend);
    }
    coefficients.push_back(values.back());
    return coefficients;
}

/// Turns each line along an axis into its coefficients. Its values are `stride` apart.
Values fit_along(const TableData& table, std::size_t axis, std::size_t stride,
                 const Values& values) {
    const Knots knots = table.knots(axis);
    const std::size_t size = knots.size();
    const std::size_t lines = values.size() / size;
    Values solved = large_vector<double>(lines * (size + 2));
    parallel_blocks(lines, 1 + block_values / size, [&](std::size_t begin, std::size_t end) {
        Values line(size);
        for (std::size_t number = begin; number < end; ++number) {
            const std::size_t outer = number / stride;
            const std::size_t inner = number % stride;
            for (std::size_t i = 0; i < size; ++i) {
                line[i] = values[(outer * size + i) * stride + inner];
            }
            const Values fitted = coefficients_of_line(table.definition.axes[axis], knots, line);
            for (std::size_t i = 0; i < fitted.size(); ++i) {
                solved[(outer * fitted.size() + i) * stride + inner] = fitted[i];
            }
        }
    });
    return solved;
}

/// Adds `polynomial` times (constant + slope t) to `sum`.
void add_product(Cubic& sum, const Cubic& polynomial, double constant, double slope) {
    for (std::size_t power = 0; power < sum.size(); ++power) {
        sum.at(power) +=
            constant * polynomial.at(power) + (power > 0 ? slope * polynomial.at(power - 1) : 0);
    }
}

} // namespace

Values curve_slopes(const TableData& table, std::size_t column) {
    const Axis& axis = table.definition.axes[0];
    const Knots knots = table.knots(0);
    const Values values = values_at_knots(table, column);
    const auto continues = [&](std::size_t i) {
        return knots[i] != knots[i - 1] && std::isfinite(values[i]) && std::isfinite(values[i - 1]);
    };
    Values slopes(knots.size());
    for (const KnotRun& run : table.lattice.axes[0].runs) {
        for (std::size_t begin = run.begin, end = 0; begin < run.end; begin = end) {
            for (end = begin + 1; end < run.end && continues(end);) {
                ++end;
            }
            const Cells cells(knots.part(begin, end), axis.log, {&values[begin], end - begin});
            const bool periodic = axis.edge == Edge::wrap && end - begin == run.size();
            std::ranges::copy(slopes_of(cells, table.definition.method, periodic), &slopes[begin]);
        }
    }
    return slopes;
}

std::vector<std::size_t> spline_shape(const Lattice& lattice) {
    std::vector<std::size_t> shape = lattice.shape();
    for (std::size_t& size : shape) {
        size += size > 1 ? 2 : 0;
    }
    return shape;
}

Values spline_coefficients(const TableData& table, std::size_t column) {
    Values values = values_at_knots(table, column);
    std::size_t stride = values.size();
    for (std::size_t axis = 0; axis < table.lattice.axes.size(); ++axis) {
        const std::size_t size = table.lattice.axes[axis].count;
        stride /= size;
        if (size > 1) {
            values = fit_along(table, axis, stride, values);
        }
    }
    return values;
}

std::array<Cubic, 4> spline_weights(const Knots& knots, bool log, std::size_t cell) {
    std::array<Cubic, 4> weights{Cubic{1}};
    if (knots.size() == 1) {
        return weights;
    }
    // The knot that many from the cell's first, on the scale where the cell runs from 0 to 1.
    const auto knot = [&](std::ptrdiff_t offset) {
        const auto index = std::clamp<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(cell) + offset, 0,
                                                      std::ssize(knots.values) - 1);
        const double other = knots[static_cast<std::size_t>(index)];
        const double distance =
            offset < 0 ? -width_of(other, knots[cell], log) : width_of(knots[cell], other, log);
        return distance / width_of(knots[cell], knots[cell + 1], log);
    };
    // Cox and de Boor's recurrence: each weight is shared between two of the next degree.
    for (int degree = 1; degree <= 3; ++degree) {
        std::array<Cubic, 4> raised{};
        for (int i = 0; i < degree; ++i) {
            const double low = knot(i + 1 - degree);
            const double high = knot(i + 1);
            add_product(raised.at(i), weights.at(i), high / (high - low), -1 / (high - low));
            add_product(raised.at(i + 1), weights.at(i), -low / (high - low), 1 / (high - low));
        }
        weights = raised;
    }
    return weights;
}

} // namespace texeldb::detail
