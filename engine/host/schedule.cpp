#include "host/schedule.hpp"

#include "plan/nulls.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// Whether it needs more of a match than its nulls and its places.
bool reads_values(const Node& node) {
    const auto* const compute = node.as<Compute>();
    return node.as<Cell>() == nullptr && node.as<Tally>() == nullptr &&
           (compute == nullptr || compute->op != Operator::is_null);
}

} // namespace

Schedule::Schedule(const Plan& its_plan,
                   const std::function<const HostTable&(std::size_t)>& table_at)
    : plan(its_plan), columns(plan.nodes.size()), drops_rows(can_drop_rows(plan)) {
    const std::vector<bool> live = plan.live_nodes();
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        if (live[id]) {
            add_node(id, table_at);
        }
    }
    if (plan.reporting.checks != 0 && !plan.bags) {
        fault_sources = plan.fault_sources();
    }
    const auto keep = [&](NodeId id) { columns[id].last_read_at = plan.nodes.size(); };
    for (const NodeId id : plan.results()) {
        keep(id);
        need_value(id);
    }
    std::ranges::for_each(plan.masks, keep);
    std::ranges::for_each(fault_sources, keep);
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        if (columns[id].is_live) {
            columns[columns[id].places].last_read_at = columns[id].last_read_at;
        }
    }
    for (const Column& column : columns) {
        row_bytes += column.is_live ? column.row_bytes + 1 : 0;
    }
    block_rows =
        std::clamp<std::size_t>((512 << 10) / std::max<std::size_t>(row_bytes, 1), 16, 1024);
}

void Schedule::add_node(NodeId id, const std::function<const HostTable&(std::size_t)>& table_at) {
    const Node& node = plan.nodes[id];
    columns[id] = {.is_live = true,
                   .row_bytes = node.type.bytes(),
                   .written_at = id,
                   .last_read_at = id,
                   .arguments = node.arguments(),
                   .places = id};
    for (std::size_t i = 0; i < columns[id].arguments.size(); ++i) {
        const NodeId argument = columns[id].arguments[i];
        columns[argument].last_read_at = id;
        if (reads_values(node)) {
            need_value(argument);
        }
    }
    Column& column = columns[id];
    std::visit(
        [&](const auto& operation) {
            if constexpr (requires { operation.table; }) {
                column.table = &table_at(operation.table);
            }
        },
        node.operation);
    if (node.as<Sample>() != nullptr || node.as<Inversion>() != nullptr) {
        column.forms =
            plan.coordinate_forms(column.table->texels->layout().data(), column.arguments);
    }
    if (const auto* const channel = node.as<Channel>()) {
        std::vector<NodeId>& channels = columns[channel->sample].channels;
        const auto column_of = [&](NodeId other) {
            return plan.nodes[other].as<Channel>()->column;
        };
        channels.insert(std::ranges::upper_bound(channels, channel->column, {}, column_of), id);
        column.written_at = channel->sample;
    }
}

void Schedule::need_value(NodeId id) {
    if (plan.nodes[id].as<Match>() != nullptr && columns[id].places == id &&
        !columns[id].table->rows->places_are_rows()) {
        columns[id].places = columns.size();
        columns.push_back({.is_live = true, .row_bytes = sizeof(std::uint32_t), .written_at = id});
    }
}

} // namespace texeldb::detail
