#include "check/specimens.hpp"

#include "base/lists.hpp"

#include <cmath>

namespace texeldb::detail {
namespace {

/// Enough for an image to wrap.
constexpr std::size_t specimen_rows = 10000;

template <class Make>
auto for_each_row(const Make& make, std::size_t rows = specimen_rows) {
    return transformed(numbers_below<std::int64_t>(rows), make);
}

std::vector<float> waves(std::size_t count) {
    return for_each_row([](std::int64_t i) { return 2 + std::sin(static_cast<float>(i)); }, count);
}

/// Their halves look like NaNs and denormals to a card that takes them for floats.
Column awkward_numbers() {
    return {"n", for_each_row([](std::int64_t i) { return (0x7F80LL << 16) + i + (i << 32); })};
}

TableBuilder specimen_grid(const char* name, std::size_t rank, Method method, Precision precision) {
    constexpr std::size_t side = 17;
    TableBuilder builder = TableBuilder(name).method(method).precision(precision);
    std::size_t nodes = 1;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const auto node = [=](std::int64_t i) {
            return static_cast<double>(1 + (axis == 1 ? i * i : i));
        };
        builder.axis({.name = "x" + std::to_string(axis), .nodes = for_each_row(node, side)});
        nodes *= side;
    }
    return builder.add({"v", waves(nodes)});
}

} // namespace

Pack float_specimens() {
    return Pack({TableBuilder("rows").add({"v", waves(4 * specimen_rows), 4}).build()});
}

Pack other_specimens() {
    const auto scaled = [](std::int64_t step, std::int64_t shift) {
        return for_each_row([=](std::int64_t i) { return i * step + shift; });
    };
    return Pack(
        {TableBuilder("keys")
             .add({"id", scaled(7919, 0)})
             .add(awkward_numbers())
             .key({"id"})
             .build(),
         TableBuilder("ranges")
             .add({"low", scaled(5, 0)})
             .add({"high", scaled(5, 3)})
             .add(awkward_numbers())
             .range("low", "high")
             .build(),
         TableBuilder("as-of")
             .add({"name", for_each_row([](std::int64_t i) { return std::to_string(i % 30); })})
             .add({"time", for_each_row([](std::int64_t i) { return i * i; })})
             .add(awkward_numbers())
             .key({"name"})
             .asof("time")
             .build(),
         specimen_grid("linear grid", 3, Method::linear, Precision::f32)
             .edge("x0", Edge::clamp)
             .edge("x2", Edge::wrap, 17)
             .build(),
         specimen_grid("pchip in logarithms", 1, Method::pchip, Precision::f32)
             .log("x0")
             .log("v")
             .build(),
         specimen_grid("grid of halves", 2, Method::linear, Precision::f16).build(),
         specimen_grid("cubic grid of float64", 2, Method::cubic, Precision::f64).build()});
}

} // namespace texeldb::detail
