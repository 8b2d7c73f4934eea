#include "table/grid/slopes.hpp"

#include <cmath>

namespace texeldb::detail {
namespace {

bool same_direction(double a, double b) { return (a > 0 && b > 0) || (a < 0 && b < 0); }

struct PchipCells {
    std::span<const double> width;
    std::span<const double> secant;

    /// Fritsch and Butland's weighted harmonic mean.
    [[nodiscard]] double slope_between(std::size_t left, std::size_t right) const {
        if (!same_direction(secant[left], secant[right])) {
            return 0;
        }
        const double left_weight = 2 * width[right] + width[left];
        const double right_weight = width[right] + 2 * width[left];
        return (left_weight + right_weight) /
               (left_weight / secant[left] + right_weight / secant[right]);
    }

    /// That of the parabola through the two cells at an end, unless it would overshoot.
    [[nodiscard]] double end_slope(std::size_t outer, std::size_t inner) const {
        const double share = width[outer] / (width[outer] + width[inner]);
        const double slope = secant[outer] + share * (secant[outer] - secant[inner]);
        const double steepest = 3 * secant[outer];
        if (!same_direction(slope, steepest)) {
            return 0;
        }
        return std::abs(slope) > std::abs(steepest) ? steepest : slope;
    }
};

} // namespace

CubicSlopes::CubicSlopes(std::span<const double> widths, bool periodic) {
    const std::size_t cells = widths.size();
    if (cells == 1) {
        return;
    }
    rows_.resize(cells + 1);
    for (std::size_t knot = 1; knot < cells; ++knot) {
        rows_[knot] = smooth_join(widths[knot - 1], widths[knot]);
    }
    if (!periodic) {
        rows_.front() = not_a_knot(widths[0], widths[1], cells == 2);
        const Equation end = not_a_knot(widths[cells - 1], widths[cells - 2], cells == 2);
        rows_.back() = {end.above, end.diagonal, 0, end.right, end.left};
    }
    factor();
    if (periodic) {
        close_period(widths);
    }
}

/// The second derivative is continuous at the knot between two cells.
CubicSlopes::Equation CubicSlopes::smooth_join(double left_width, double right_width) {
    const double left = right_width / (left_width + right_width);
    const double right = left_width / (left_width + right_width);
    return {left, 2, right, 3 * left, 3 * right};
}

/// The first two cells are one cubic. If there are no others, they are one parabola.
CubicSlopes::Equation CubicSlopes::not_a_knot(double outer_width, double inner_width,
                                              bool is_parabola) {
    const double outer = outer_width / (outer_width + inner_width);
    const double inner = inner_width / (outer_width + inner_width);
    return is_parabola ? Equation{0, 1, 1, 2, 0}
                       : Equation{0, inner, 1, (3 * outer + 2 * inner) * inner, outer * outer};
}

void CubicSlopes::factor() {
    double above_before = 0;
    for (Equation& row : rows_) {
        const double scale = 1 / (row.diagonal - row.below * above_before);
        row = {row.below * scale, 1, row.above * scale, row.left * scale, row.right * scale};
        above_before = row.above;
    }
}

void CubicSlopes::close_period(std::span<const double> widths) {
    per_seam_slope_.resize(rows_.size());
    per_seam_slope_.front() = per_seam_slope_.back() = 1;
    substitute<double>(per_seam_slope_);
    seam_ = smooth_join(widths.back(), widths.front());
    seam_.diagonal +=
        seam_.below * per_seam_slope_[widths.size() - 1] + seam_.above * per_seam_slope_[1];
}

void pchip_slopes(std::span<const double> widths, std::span<const double> secants, bool periodic,
                  std::span<double> slopes) {
    const PchipCells cells{widths, secants};
    const std::size_t last = widths.size();
    if (last == 1) {
        std::ranges::fill(slopes, secants[0]);
        return;
    }
    for (std::size_t knot = 1; knot < last; ++knot) {
        slopes[knot] = cells.slope_between(knot - 1, knot);
    }
    slopes[0] = periodic ? cells.slope_between(last - 1, 0) : cells.end_slope(0, 1);
    slopes[last] = periodic ? slopes[0] : cells.end_slope(last - 1, last - 2);
}

void akima_slopes(std::span<const double> secants, bool periodic, bool modified,
                  std::span<double> slopes) {
    const std::size_t cells = secants.size();
    if (cells == 1) {
        std::ranges::fill(slopes, secants[0]);
        return;
    }
    // With two more at each end: round the seam, or else changing as the last two did.
    std::vector<double> all(cells + 4);
    std::ranges::copy(secants, all.begin() + 2);
    for (const std::size_t out : {0U, 1U}) {
        all[1 - out] = periodic ? secants[cells - 1 - out] : 2 * all[2 - out] - all[3 - out];
        all[cells + 2 + out] =
            periodic ? secants[out] : 2 * all[cells + 1 + out] - all[cells + out];
    }
    const auto bend = [&](std::size_t i) {
        return std::abs(all[i + 1] - all[i]) + (modified ? std::abs(all[i + 1] + all[i]) / 2 : 0);
    };
    for (std::size_t knot = 0; knot <= cells; ++knot) {
        const double turn = all[knot + 2] - all[knot + 1];
        const double bends = bend(knot) + bend(knot + 2);
        // Where two straight lines meet, their bends are only rounding.
        slopes[knot] =
            all[knot + 1] + turn * (bends > 1e-9 * std::abs(turn) ? bend(knot) / bends : 0.5);
    }
}

} // namespace texeldb::detail
