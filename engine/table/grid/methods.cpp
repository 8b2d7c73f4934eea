#include "table/grid/methods.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

template <class Test>
bool every_method(const TableDefinition& grid, const Test& test) {
    return std::ranges::all_of(
        grid.axes, [&](const Axis& axis) { return test(axis.method.value_or(grid.method)); });
}

bool every_method_is(const TableDefinition& grid, Method wanted) {
    return every_method(grid, [=](Method method) { return method == wanted; });
}

} // namespace

std::string to_string(Blending blending) {
    constexpr EnumWords<Blending, 6> words{
        "blending", {"nearest", "linear", "tetrahedral", "hermite", "spline", "by_axes"}};
    return words.word(blending);
}

Blending blending_of(const TableDefinition& grid) {
    if (every_method(grid, takes_one_node)) {
        return Blending::nearest;
    }
    if (every_method(grid, [](Method method) { return taps_of(method) <= 2; })) {
        return every_method_is(grid, Method::tetrahedral) ? Blending::tetrahedral
                                                          : Blending::linear;
    }
    if (grid.axes.size() == 1 && grid.method_of(0) != Method::quintic) {
        return Blending::hermite;
    }
    return every_method_is(grid, Method::cubic) ? Blending::spline : Blending::by_axes;
}

bool is_multilinear(const TableDefinition& grid) { return every_method_is(grid, Method::linear); }

bool moves_onto_nodes(const TableDefinition& grid, std::size_t axis) {
    return takes_one_node(grid.method_of(axis)) && !every_method_is(grid, Method::nearest);
}

bool is_linear_along(const TableDefinition& grid, std::size_t axis) {
    return grid.method_of(axis) == Method::linear &&
           every_method(grid, std::not_fn(is_local_cubic));
}

bool has_coefficients(const TableDefinition& grid) {
    return blending_of(grid) != Blending::hermite && !every_method(grid, std::not_fn(is_fitted));
}

std::size_t nodes_per_point(const TableDefinition& grid) {
    std::size_t nodes = 1;
    for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
        nodes *= taps_of(grid.method_of(axis));
    }
    return blending_of(grid) == Blending::hermite ? 2 : nodes;
}

std::vector<std::size_t> folding_order(const TableDefinition& grid) {
    std::vector order = numbers_below<std::size_t>(grid.axes.size());
    std::ranges::reverse(order);
    std::ranges::stable_partition(
        order, [&](std::size_t axis) { return is_fitted(grid.method_of(axis)); });
    return order;
}

} // namespace texeldb::detail
