#include "base/fail.hpp"
#include "learn/passes.hpp"

namespace texeldb::detail {

void Stencil::check(const PassArrays& arrays) const {
    constexpr std::size_t most_axes = 6;
    const std::size_t rank = arrays.axes.size();
    if (rank == 0 || rank > most_axes || edges.size() != rank || orders.size() != rank) {
        fail(ErrorKind::usage, "a grid has 1 to {} axes, each with an edge and an order",
             most_axes);
    }
    if (method > Method::tetrahedral) {
        fail(ErrorKind::usage, "the method {} is only for packed grids", to_string(method));
    }
    if (method == Method::tetrahedral && rank != 3) {
        fail(ErrorKind::usage, "the method tetrahedral needs 3 axes, not {}", rank);
    }
    if (arrays.channels == 0 ||
        std::ranges::count(arrays.axes, 0U, &PassArrays::Axis::count) != 0 ||
        std::ranges::count(edges, Edge::wrap) != 0) {
        fail(ErrorKind::usage, "a grid needs nodes and channels, and must be unwrapped first");
    }
}

std::size_t Stencil::out_size(Pass pass, const PassArrays& arrays) const {
    if (pass != Pass::push) {
        return arrays.point_count * (pass == Pass::pull ? arrays.channels : arrays.axes.size());
    }
    const bool has_slopes = method == Method::cubic || method == Method::pchip;
    std::size_t size = arrays.channels;
    for (const PassArrays::Axis& axis : arrays.axes) {
        size *= std::size_t{axis.count} * (has_slopes ? 2 : 1);
    }
    return size;
}

std::uint32_t Stencil::taps() const {
    switch (method) {
    case Method::nearest:
        return 0;
    case Method::linear:
        return 1;
    case Method::tetrahedral:
        return 2;
    default:
        return 3;
    }
}

std::uint32_t Stencil::packed_edges() const {
    static_assert(static_cast<int>(Edge::clamp) == 1 && static_cast<int>(Edge::extrapolate) == 2);
    std::uint32_t packed = 0;
    for (const Edge edge : edges | std::views::reverse) {
        packed = packed << 4 | static_cast<std::uint32_t>(edge);
    }
    return packed;
}

/// From the fourth on, every derivative is 0.
std::uint32_t Stencil::packed_orders() const {
    std::uint32_t packed = 0;
    for (const std::uint32_t order : orders | std::views::reverse) {
        packed = packed << 4 | std::min(order, 4U);
    }
    return packed;
}

} // namespace texeldb::detail
