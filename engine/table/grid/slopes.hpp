#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

/// The slopes at the knots of a line, from the width and the secant (rise over width) of each of
/// its cells. There is at least one cell.
namespace texeldb::detail {

/// A cubic spline's equations, not-a-knot or periodic, factored once for any number of lines.
class CubicSlopes {
public:
    CubicSlopes(std::span<const double> widths, bool periodic);

    /// `Value` is a number, or several side by side.
    template <class Value>
    void solve(std::span<const Value> secants, std::span<Value> slopes) const {
        if (secants.size() == 1) {
            std::ranges::fill(slopes, secants[0]);
            return;
        }
        const std::size_t last = secants.size();
        for (std::size_t knot = 0; knot <= last; ++knot) {
            const std::size_t cell = std::clamp<std::size_t>(knot, 1, last - 1);
            slopes[knot] = rows_[knot].right_side(secants[cell - 1], secants[cell]);
        }
        substitute(slopes);
        if (!per_seam_slope_.empty()) {
            const Value seam = (seam_.right_side(secants.back(), secants.front()) -
                                slopes[last - 1] * seam_.below - slopes[1] * seam_.above) *
                               (1 / seam_.diagonal);
            for (std::size_t knot = 0; knot <= last; ++knot) {
                slopes[knot] = slopes[knot] + seam * per_seam_slope_[knot];
            }
        }
    }

private:
    /// Ties three slopes in a row to the secants of two cells in a row.
    struct Equation {
        double below = 0;
        double diagonal = 1;
        double above = 0;
        double left = 0;
        double right = 0;

        template <class Value>
        [[nodiscard]] Value right_side(const Value& left_secant, const Value& right_secant) const {
            return left_secant * left + right_secant * right;
        }
    };

    static Equation smooth_join(double left_width, double right_width);
    static Equation not_a_knot(double outer_width, double inner_width, bool is_parabola);
    void factor();
    void close_period(std::span<const double> widths);

    template <class Value>
    void substitute(std::span<Value> slopes) const {
        for (std::size_t knot = 1; knot < slopes.size(); ++knot) {
            slopes[knot] = slopes[knot] - slopes[knot - 1] * rows_[knot].below;
        }
        for (std::size_t knot = slopes.size() - 1; knot-- > 0;) {
            slopes[knot] = slopes[knot] - slopes[knot + 1] * rows_[knot].above;
        }
    }

    std::vector<Equation> rows_; ///< Each divided by its pivot.
    /// A periodic line is first solved with a slope of 0 at its seam. This is what each knot gains
    /// for a slope of 1 there.
    std::vector<double> per_seam_slope_;
    Equation seam_;
};

/// Those of a monotone cubic, which cannot overshoot.
void pchip_slopes(std::span<const double> widths, std::span<const double> secants, bool periodic,
                  std::span<double> slopes);

/// Akima's, which follow the straighter side of each knot. The modified ones also favour the
/// flatter.
void akima_slopes(std::span<const double> secants, bool periodic, bool modified,
                  std::span<double> slopes);

} // namespace texeldb::detail
