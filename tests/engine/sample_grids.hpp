#pragma once

#include "engine/devices.hpp"

#include <functional>
#include <limits>
#include <random>

/// Grids that are made from functions, and points to ask them.
namespace texeldb::test {

inline Doubles evenly(double first, double last, std::size_t count) {
    Doubles nodes(count);
    for (std::size_t i = 0; i < count; ++i) {
        nodes[i] = std::lerp(first, last, static_cast<double>(i) / static_cast<double>(count - 1));
    }
    return nodes;
}

using Function = std::function<double(const Doubles& point)>;

/// A grid over axes x0, x1… with a channel c0, c1… for each function.
inline TableBuilder tabulate(const std::vector<Doubles>& axes,
                             const std::vector<Function>& functions) {
    TableBuilder builder = TableBuilder("t").precision(Precision::f32);
    std::vector<Doubles> points(1);
    for (const Doubles& nodes : axes) {
        builder.axis({.name = "x" + std::to_string(points[0].size()), .nodes = nodes});
        std::vector<Doubles> finer;
        for (const Doubles& point : points) {
            for (const double node : nodes) {
                finer.push_back(point);
                finer.back().push_back(node);
            }
        }
        points = finer;
    }
    for (std::size_t channel = 0; channel < functions.size(); ++channel) {
        Doubles values(points.size());
        std::ranges::transform(points, values.begin(), functions[channel]);
        builder.add({"c" + std::to_string(channel), values});
    }
    return builder;
}

/// Random points within `margin` of the axes' ends, a third of their coordinates on nodes.
inline std::vector<Column> points_near(const std::vector<Doubles>& axes, std::size_t count,
                                       double margin) {
    std::mt19937_64 random(count);
    std::vector<Column> columns;
    for (const Doubles& nodes : axes) {
        Doubles coordinates(count);
        std::ranges::generate(coordinates, [&] {
            const double share = std::uniform_real_distribution(-margin, 1 + margin)(random);
            return random() % 3 == 0 ? nodes[random() % nodes.size()]
                                     : std::lerp(nodes.front(), nodes.back(), share);
        });
        columns.emplace_back("", coordinates);
    }
    return columns;
}

inline Function noise(unsigned seed, double holes = 0) {
    return [random = std::mt19937(seed), holes](const Doubles&) mutable {
        return std::bernoulli_distribution(holes)(random)
                   ? std::numeric_limits<double>::quiet_NaN()
                   : std::uniform_real_distribution(1.0, 9.0)(random);
    };
}

} // namespace texeldb::test
