#include "table/grid/spline.hpp"

#include "base/memory.hpp"
#include "table/grid/slopes.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace texeldb::detail {
namespace {

constexpr std::size_t block_values = 1 << 12;
/// Beyond this, lines side by side would outgrow a core's cache.
constexpr std::size_t most_knots_side_by_side = 4096;

/// The values at one knot of lines that are fitted together. Each step of a fit waits for the one
/// before, so a single line would leave a core mostly idle.
template <std::size_t count>
struct Lanes {
    std::array<double, count> at;

    template <class Make>
    static Lanes from(const Make& make) {
        Lanes lanes{};
        for (std::size_t lane = 0; lane < count; ++lane) {
            lanes.at[lane] = make(lane);
        }
        return lanes;
    }
    Lanes operator+(const Lanes& other) const {
        return from([&](std::size_t lane) { return at[lane] + other.at[lane]; });
    }
    Lanes operator-(const Lanes& other) const {
        return from([&](std::size_t lane) { return at[lane] - other.at[lane]; });
    }
    Lanes operator*(double factor) const {
        return from([&](std::size_t lane) { return at[lane] * factor; });
    }
};

std::vector<double> widths_of(const Knots& knots, bool log) {
    std::vector<double> widths(knots.size() - 1);
    for (std::size_t cell = 0; cell < widths.size(); ++cell) {
        widths[cell] = width_between(knots[cell], knots[cell + 1], log);
    }
    return widths;
}

/// Turns the values along an axis of two knots or more into coefficients.
class AxisFit {
public:
    AxisFit(const TableData& table, std::size_t axis)
        : widths_(widths_of(table.exact_knots(axis), table.definition.axes[axis].log)),
          slopes_(widths_, table.definition.axes[axis].edge == Edge::wrap) {}

    /// Where a line's values come from, and where its coefficients go.
    struct Line {
        std::size_t from = 0;
        std::size_t to = 0;
    };

    /// Gets `read(line.from, knot)` for every knot of each line, and then calls
    /// `write(line.to, number, coefficient)` for the coefficients from `first` to `end`.
    void fit(std::size_t lines, const std::function<Line(std::size_t)>& line_at, const auto& read,
             std::size_t first, std::size_t end, const auto& write) const {
        const std::size_t knots = widths_.size() + 1;
        const bool side_by_side = knots <= most_knots_side_by_side;
        const std::size_t block = (1 + block_values / knots) * (side_by_side ? lanes : 1);
        parallel_blocks(lines, block, [&](std::size_t low, std::size_t high) {
            side_by_side ? fit_block<lanes>(low, high, line_at, read, first, end, write)
                         : fit_block<1>(low, high, line_at, read, first, end, write);
        });
    }

private:
    static constexpr std::size_t lanes = 8;

    template <class Value>
    struct Solved {
        std::vector<Value> values;
        std::vector<Value> secants = std::vector<Value>(values.size() - 1);
        std::vector<Value> slopes = std::vector<Value>(values.size());
    };

    template <std::size_t width>
    void fit_block(std::size_t low, std::size_t high,
                   const std::function<Line(std::size_t)>& line_at, const auto& read,
                   std::size_t first, std::size_t end, const auto& write) const {
        using Value = Lanes<width>;
        Solved<Value> solved{std::vector<Value>(widths_.size() + 1)};
        std::array<Line, width> lines;
        for (; low < high; low += width) {
            // Spare lanes repeat the last line.
            for (std::size_t lane = 0; lane < width; ++lane) {
                lines[lane] = line_at(std::min(low + lane, high - 1));
            }
            for (std::size_t knot = 0; knot < solved.values.size(); ++knot) {
                solved.values[knot] =
                    Value::from([&](std::size_t lane) { return read(lines[lane].from, knot); });
            }
            solve(solved);
            for (std::size_t number = first; number < end; ++number) {
                const Value fitted = coefficient(solved, number);
                for (std::size_t lane = 0; lane < width; ++lane) {
                    write(lines[lane].to, number, fitted.at[lane]);
                }
            }
        }
    }

    template <class Value>
    void solve(Solved<Value>& line) const {
        for (std::size_t cell = 0; cell < widths_.size(); ++cell) {
            line.secants[cell] = (line.values[cell + 1] - line.values[cell]) * (1 / widths_[cell]);
        }
        slopes_.solve<Value>(line.secants, line.slopes);
    }

    /// The spline's blossom at three neighbouring knots. The end knots count three times.
    template <class Value>
    [[nodiscard]] Value coefficient(const Solved<Value>& line, std::size_t number) const {
        if (number == 0 || number > line.values.size()) {
            return number == 0 ? line.values.front() : line.values.back();
        }
        const std::size_t knot = number - 1;
        const double left = knot > 0 ? widths_[knot - 1] : 0;
        const Value& slope = line.slopes[knot];
        if (knot == widths_.size()) {
            return line.values[knot] - slope * (left / 3);
        }
        const Value bend = line.secants[knot] - (slope + slope + line.slopes[knot + 1]) * (1.0 / 3);
        return line.values[knot] + slope * ((widths_[knot] - left) / 3) - bend * left;
    }

    std::vector<double> widths_;
    CubicSlopes slopes_;
};

/// The row of the node beside a place in the first plane. Places at the ends share their
/// neighbour's, as the coefficients there are its value.
std::size_t row_in_plane(const Lattice& lattice, std::size_t plane_axis, std::size_t place) {
    std::size_t row = 0;
    for (std::size_t axis = lattice.axes.size() - 1; axis > plane_axis; --axis) {
        if (const AxisKnots& along = lattice.axes[axis]; along.count > 1) {
            const std::size_t number = place % (along.count + 2);
            row +=
                along.node_of(std::clamp<std::size_t>(number, 1, along.count) - 1) * along.stride;
            place /= along.count + 2;
        }
    }
    return row;
}

void fit_across_planes(const TableData& table, std::size_t column, std::size_t first,
                       std::span<double> planes) {
    const SplinePlanes stack(table.lattice);
    const AxisKnots& along = table.lattice.axes[stack.axis];
    const ScaledChannel channel(table, column);
    if (stack.count == 1) {
        planes[0] = channel[0];
        return;
    }
    AxisFit(table, stack.axis)
        .fit(
            stack.size,
            [&](std::size_t place) {
                return AxisFit::Line{row_in_plane(table.lattice, stack.axis, place), place};
            },
            [&](std::size_t row, std::size_t knot) {
                return channel[row + along.node_of(knot) * along.stride];
            },
            first, first + planes.size() / stack.size,
            [&](std::size_t place, std::size_t plane, double value) {
                planes[(plane - first) * stack.size + place] = value;
            });
}

/// Each line's `size` coefficients, `stride` apart, replace the values between its two ends.
void fit_in_place(const AxisFit& axis, std::size_t size, std::size_t stride,
                  std::span<double> planes) {
    axis.fit(
        planes.size() / size,
        [&](std::size_t line) {
            const std::size_t start = line / stride * size * stride + line % stride;
            return AxisFit::Line{start + stride, start};
        },
        [&](std::size_t start, std::size_t knot) { return planes[start + knot * stride]; }, 0, size,
        [&](std::size_t start, std::size_t number, double value) {
            planes[start + number * stride] = value;
        });
}

/// Adds `polynomial` times (constant + slope t) to `sum`.
void add_product(Cubic& sum, const Cubic& polynomial, double constant, double slope) {
    for (std::size_t power = 0; power < sum.size(); ++power) {
        sum.at(power) +=
            constant * polynomial.at(power) + (power > 0 ? slope * polynomial.at(power - 1) : 0);
    }
}

} // namespace

std::vector<std::size_t> spline_shape(const Lattice& lattice) {
    std::vector<std::size_t> shape = lattice.shape();
    for (std::size_t& size : shape) {
        size += size > 1 ? 2 : 0;
    }
    return shape;
}

SplinePlanes::SplinePlanes(const Lattice& lattice) {
    const std::vector<std::size_t> shape = spline_shape(lattice);
    while (axis + 1 < shape.size() && shape[axis] == 1) {
        ++axis;
    }
    count = shape[axis];
    size = std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{}) / count;
}

void fit_spline_planes(const TableData& table, std::size_t column, std::size_t first,
                       std::span<double> planes) {
    fit_across_planes(table, column, first, planes);
    const SplinePlanes stack(table.lattice);
    const std::vector<std::size_t> shape = spline_shape(table.lattice);
    std::size_t stride = stack.size;
    for (std::size_t axis = stack.axis + 1; axis < shape.size(); ++axis) {
        stride /= shape[axis];
        if (shape[axis] > 1) {
            fit_in_place(AxisFit(table, axis), shape[axis], stride, planes);
        }
    }
}

std::vector<double> spline_coefficients(const TableData& table, std::size_t column) {
    const SplinePlanes stack(table.lattice);
    std::vector<double> coefficients = large_vector<double>(stack.count * stack.size);
    fit_spline_planes(table, column, 0, coefficients);
    return coefficients;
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
        const double distance = offset < 0 ? -width_between(other, knots[cell], log)
                                           : width_between(knots[cell], other, log);
        return distance / width_between(knots[cell], knots[cell + 1], log);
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
