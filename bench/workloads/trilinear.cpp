// Workloads on a cube of random values whose axes run evenly from 0 to 1.

#include "harness/batch.hpp"
#include "kernels.hpp"
#include "workloads/workloads.hpp"

#include <fmt/core.h>

#include <cmath>

namespace texeldb::bench {
namespace {

/// Float32 places a point to about 1e-5 of a cell on each axis, and neighbours differ by up to 1.
constexpr double tolerance = 5e-5;

using Point = std::array<float, 3>;

template <std::size_t Channels>
class Cube {
public:
    explicit Cube(std::size_t side, Precision precision = Precision::f32)
        : side_(side), precision_(precision),
          values_(random_values.floats(side * side * side * Channels)) {
        if (precision == Precision::f16) {
            parallel_for(values_.size(),
                         [&](std::size_t i) { values_[i] = to_float(to_half(values_[i])); });
        }
    }

    [[nodiscard]] std::span<const std::byte> bytes() const { return values_.bytes(); }

    [[nodiscard]] Table table() const {
        std::vector<double> nodes(side_);
        for (std::size_t i = 0; i < side_; ++i) {
            nodes[i] = static_cast<double>(i) / static_cast<double>(side_ - 1);
        }
        TableBuilder builder("cube");
        for (const char* name : {"x", "y", "z"}) {
            builder.axis({.name = name, .nodes = nodes});
        }
        for (std::size_t channel = 0; channel < Channels; ++channel) {
            const auto values = generate(values_.size() / Channels, [&](std::size_t node) {
                return values_[node * Channels + channel];
            });
            builder.add(values.column(fmt::format("c{}", channel), Type::float32));
        }
        return builder.precision(precision_).build();
    }

    template <class Number>
    void interpolate(Point point, Number* out) const {
        std::array<Number, 3> t{};
        std::size_t node = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto last = static_cast<int>(side_ - 1);
            const Number at = point[axis] * static_cast<Number>(last);
            const int cell = std::min(static_cast<int>(at), last - 1);
            t[axis] = at - static_cast<Number>(cell);
            node = node * side_ + static_cast<std::size_t>(cell);
        }
        const auto blend = [](Number a, Number b, Number by) { return a + by * (b - a); };
        std::array<Number, Channels> result{};
        for (std::size_t channel = 0; channel < Channels; ++channel) {
            const auto line = [&](std::size_t from) {
                const float* value = &values_[from * Channels + channel];
                return blend(value[0], value[Channels], t[2]);
            };
            const auto square = [&](std::size_t from) {
                return blend(line(from), line(from + side_), t[1]);
            };
            result[channel] = blend(square(node), square(node + side_ * side_), t[0]);
        }
        std::ranges::copy(result, out);
    }

private:
    std::size_t side_;
    Precision precision_;
    Array<float> values_;
};

std::size_t scaled_side(const Setup& setup, std::size_t full_side) {
    const std::size_t nodes = setup.rows(full_side * full_side * full_side);
    return static_cast<std::size_t>(std::lround(std::cbrt(nodes)));
}

template <std::size_t Channels>
WorkloadResults interpolate_cube(const Setup& setup, std::size_t full_side,
                                 bool in_own_kernel = false, Precision precision = Precision::f32) {
    const std::size_t side = scaled_side(setup, full_side);
    const Cube<Channels> cube(side, precision);
    const std::size_t count = setup.queries(4 * Channels);
    const std::array coordinates{Random(11).floats(count), Random(12).floats(count),
                                 Random(13).floats(count)};
    const auto point = [&](std::size_t i) {
        return Point{coordinates[0][i], coordinates[1][i], coordinates[2][i]};
    };

    const auto exact_values = [&](std::size_t i, std::span<double> out) {
        cube.interpolate(point(i), out.data());
    };
    BatchRace race(setup, {.pack = Pack({cube.table()}),
                           .answers = count,
                           .reference = {.answer_bytes = 4 * Channels,
                                         .close = exact_values,
                                         .tolerance = tolerance}});
    const DeviceColumn x = race.upload(coordinates[0]);
    const DeviceColumn y = race.upload(coordinates[1]);
    const DeviceColumn z = race.upload(coordinates[2]);
    if (in_own_kernel) {
        race.own_kernel({kernels::trilinear_own, "trilinear", {x.values, y.values, z.values}});
    } else {
        race.texeldb({x, y, z});
    }
    race.handwritten({.source = fmt::format("#define SIDE {}\n#define VALUE {}\n{}", side,
                                            Channels == 1 ? "float" : "float4", kernels::trilinear),
                      .kernel = "trilinear",
                      .arguments = {x.values, y.values, z.values, cube.bytes()},
                      .layout = "row-major"});
    race.openmp<float>([&](std::size_t i, float* out) { cube.interpolate(point(i), out); });
    return race.run();
}

} // namespace

HostProblem grid_problem(const Setup& setup, std::size_t count) {
    const Cube<1> cube(scaled_side(setup, 171));
    const auto x = Random(11).floats(count);
    const auto y = Random(12).floats(count);
    const auto z = Random(13).floats(count);
    const auto exact_value = [=](std::size_t i, std::span<double> out) {
        cube.interpolate({x[i], y[i], z[i]}, out.data());
    };
    return {
        "grid",
        cube.table(),
        {x.column("x", Type::float32), y.column("y", Type::float32), z.column("z", Type::float32)},
        {.answer_bytes = 4, .close = exact_value, .tolerance = tolerance}};
}

WorkloadResults trilinear(const Setup& setup) { return interpolate_cube<1>(setup, 171); }

WorkloadResults trilinear_own(const Setup& setup) { return interpolate_cube<1>(setup, 171, true); }

WorkloadResults trilinear_f16(const Setup& setup) {
    return interpolate_cube<1>(setup, 171, false, Precision::f16);
}

WorkloadResults trilinear4(const Setup& setup) { return interpolate_cube<4>(setup, 108); }

} // namespace texeldb::bench
