#include "codegen/fetches.hpp"

#include "accessors/grid_accessors.hpp"

#include <algorithm>
#include <set>

namespace texeldb::detail {
namespace {

constexpr std::size_t word_bytes = 4;

/// A guide's node and one of its entries.
constexpr std::size_t search_bytes = 2 * texel_bytes;

/// Counts each texel or word of a record once, as `RecordReader` fetches it.
class RecordBytes {
public:
    void add(const BitField& field) {
        for (std::size_t bit = field.first_bit; bit < field.first_bit + field.bits; bit += 128) {
            if (fetched_.emplace(field.records.first_word, bit / 128).second) {
                total += field.records.stride_bits <= 32 ? word_bytes : texel_bytes;
            }
        }
    }

    void add_key_search(const TableLayout& layout) {
        if (const auto& keys = layout.data().keys) {
            total += keys->hash ? word_bytes : 0;
            std::ranges::for_each(layout.slots.keys, [&](const BitField& key) { add(key); });
            add(layout.slots.begin);
            add(layout.slots.end);
            add(layout.slots.origin);
        }
    }

    std::size_t total = 0;

private:
    std::set<std::pair<std::uint32_t, std::size_t>> fetched_;
};

std::size_t match_bytes(const Match& match, const TableLayout& layout,
                        std::span<const std::size_t> columns) {
    RecordBytes bytes;
    if (match.by_row) {
        bytes.total = layout.rows.place_of_row_word && !columns.empty() ? word_bytes : 0;
    } else {
        bytes.add_key_search(layout);
        const bool is_searched =
            layout.data().kind() != TableKind::key && layout.rows.cell_step == 0;
        bytes.total += is_searched ? search_bytes : 0;
        bytes.add(layout.rows.last);
    }
    for (const std::size_t column : columns) {
        bytes.add(layout.rows.columns[column].value);
        bytes.add(layout.rows.columns[column].null);
    }
    return bytes.total;
}

std::size_t sample_bytes(const TableLayout& layout, std::span<const std::size_t> channels) {
    const NodesLayout& nodes = layout.nodes;
    const std::size_t real_bytes = size_of(layout.data().real_type());
    RecordBytes bytes;
    bytes.add_key_search(layout);
    for (const AxisLayout& axis : nodes.axes) {
        bytes.total += (axis.line.spacing == Spacing::uneven ? search_bytes : 0) +
                       (axis.line.steps ? 0 : 2 * real_bytes);
    }
    std::set<std::size_t> texels;
    for (const std::size_t column : channels) {
        texels.insert((column - layout.data().definition.key.size()) * nodes.blended.channel_words /
                      nodes.blended.in_texel());
    }
    const NodeFetches fetches = node_fetches(layout);
    return bytes.total + fetches.planes * fetches.count * fetches.bytes * texels.size();
}

} // namespace

std::vector<std::size_t> columns_read(const Plan& plan, const std::vector<bool>& live,
                                      NodeId source) {
    std::set<std::size_t> columns;
    for (NodeId id = source; id < plan.nodes.size(); ++id) {
        const auto* const cell = plan.nodes[id].as<Cell>();
        const auto* const channel = plan.nodes[id].as<Channel>();
        if (live[id] && cell != nullptr && cell->match == source) {
            columns.insert(cell->column);
        }
        if (live[id] && channel != nullptr && channel->sample == source) {
            columns.insert(channel->column);
        }
    }
    return {columns.begin(), columns.end()};
}

std::vector<LookupCost> lookup_costs(const Plan& plan, const std::vector<TableLayout>& layouts) {
    const std::vector<bool> live = plan.live_nodes();
    std::vector<LookupCost> costs;
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        const auto* const match = plan.nodes[id].as<Match>();
        if (live[id] && (match != nullptr || plan.nodes[id].as<Sample>() != nullptr)) {
            LookupCost cost{plan.table_of(id), columns_read(plan, live, id)};
            const TableLayout& layout = layouts[cost.table];
            cost.bytes = match != nullptr ? match_bytes(*match, layout, cost.columns)
                                          : sample_bytes(layout, cost.columns);
            costs.push_back(std::move(cost));
        }
    }
    return costs;
}

} // namespace texeldb::detail
