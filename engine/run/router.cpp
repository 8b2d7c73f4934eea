#include "run/router.hpp"

#include "table/grid/smooth.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

// These need only be roughly right: near a boundary, the two ways take about as long.
constexpr double round_trip_seconds = 40e-6;
constexpr double compiling_seconds = 0.1;
constexpr double cache_miss_seconds = 20e-9;
/// The host would have to lay out a copy of a larger table, and keep it.
constexpr std::size_t most_table_bytes = std::size_t{64} << 20;

/// Null if the node reads none.
const TableLayout* table_read_by(const Plan& plan, NodeId id,
                                 std::span<const TableLayout> layouts) {
    const Node& node = plan.nodes[id];
    const bool reads = node.as<Match>() != nullptr || node.as<Sample>() != nullptr ||
                       node.as<Inversion>() != nullptr;
    return reads ? &layouts[plan.table_of(id)] : nullptr;
}

double host_seconds_per_input(const Plan& plan, std::span<const TableLayout> layouts) {
    double misses = plan.groups ? 1 : 0;
    for (const Node& node : plan.nodes) {
        if (const auto* const channel = node.as<Channel>()) {
            const TableDefinition& grid = layouts[plan.table_of(channel->sample)].data().definition;
            misses += static_cast<double>(nodes_per_point(grid)) / 8;
        } else {
            misses +=
                node.as<Match>() != nullptr ? 1 : static_cast<double>(node.type.bytes()) / 128;
        }
    }
    return misses * cache_miss_seconds;
}

bool has_logarithms(const TableData& grid) {
    return std::ranges::any_of(grid.definition.axes, &Axis::log) ||
           std::ranges::any_of(grid.value_columns(),
                               [&](std::size_t column) { return grid.is_log_channel(column); });
}

} // namespace

/// Sums, products and `fma` are rounded correctly everywhere, and so are quotients of float64s.
bool Router::rounds_alike(const Plan& plan, std::span<const TableLayout> layouts) const {
    const auto divides_alike = [&](Type type) { return divides_exactly_ || type != Type::float32; };
    const auto is_alike = [&](const Node& node) {
        if (const auto* const sample = node.as<Sample>()) {
            return divides_alike(node.type.element) &&
                   !has_logarithms(layouts[sample->table].data());
        }
        if (const auto* const compute = node.as<Compute>()) {
            return compute->op != Operator::function &&
                   (compute->op != Operator::divide || divides_alike(node.type.element));
        }
        return node.as<Inversion>() == nullptr;
    };
    const bool takes_means = plan.bags && plan.bags->reduction == Reduction::mean;
    return (keeps_denormals_ || !plan.rounds_floats()) &&
           std::ranges::all_of(plan.nodes, is_alike) &&
           std::ranges::all_of(plan.outputs, [&](const Output& output) {
               return !takes_means || divides_alike(output.type.element);
           });
}

/// A kernel is compiled once the host has lost as much time as that takes.
bool Router::chooses_host(const Routine& routine, std::size_t inputs,
                          std::span<const TableLayout> layouts) const {
    const Plan& plan = routine.plan;
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        const TableLayout* const table = table_read_by(plan, id, layouts);
        if (table != nullptr && table->bytes > most_table_bytes) {
            return false;
        }
    }
    if (!rounds_alike(plan, layouts)) {
        return false;
    }
    const double seconds = static_cast<double>(inputs) * host_seconds_per_input(plan, layouts);
    if (seconds <= round_trip_seconds) {
        return true;
    }
    const auto lost = seconds_lost_.get(routine.signature(),
                                        [] { return std::make_shared<std::atomic<double>>(0); });
    return (*lost += seconds) <= compiling_seconds;
}

} // namespace texeldb::detail
