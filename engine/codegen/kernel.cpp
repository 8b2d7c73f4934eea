#include "accessors/fields.hpp"
#include "accessors/grid_accessors.hpp"
#include "codegen/answers.hpp"
#include "codegen/report_layout.hpp"
#include "plan/nulls.hpp"
#include "table/grid/methods.hpp"

#include <algorithm>
#include <bit>

namespace texeldb::detail {
namespace {

/// What a plan asks of the device for each input.
struct Demand {
    std::size_t fetches = 1;
    std::size_t widest_texels = 1;
    /// Local memory for each work-item to fetch corners together; 0 if some grid cannot.
    std::size_t exchange_bytes = 0;
    std::size_t grid_bytes = 0; ///< Of those with four fetches or more.
    bool reads_planes = false;  ///< Whether it has a spline of three axes or more.
    bool only_hashes = false;   ///< Whether it is a plain lookup of hashed keys.

    Demand(const Plan& plan, const std::vector<TableLayout>& layouts) {
        bool can_exchange = true;
        for (const Node& node : plan.nodes) {
            std::visit(
                Overloaded{
                    [&](const Match& match) {
                        const TableData& table = layouts[match.table].data();
                        fetches += match.by_row ? 1 : 8;
                        only_hashes = !plan.statement && !plan.bags && !match.by_row &&
                                      table.kind() == TableKind::key &&
                                      layouts[match.table].is_hashed();
                    },
                    [&](const Cell&) {
                        const std::size_t texels = divide_up(node.type.bytes(), texel_bytes);
                        fetches += texels;
                        widest_texels = std::max(widest_texels, texels);
                    },
                    [&](const Sample& sample) {
                        can_exchange = add_grid(layouts[sample.table], 1) && can_exchange;
                    },
                    [&](const Inversion& inversion) { add_grid(layouts[inversion.table], 80); },
                    [&](const Compute& compute) {
                        fetches += compute.op == Operator::function ? 4 : 0;
                    },
                    [](const auto&) {}},
                node.operation);
        }
        if (plan.statement) {
            fetches += plan.nodes.size() / 8;
        }
        if (plan.groups) {
            fetches +=
                4 * plan.groups->measures.size() + (ReportLayout(plan).hashed ? hash_tries : 0);
        }
        // A work-item whose row is dropped would miss the barriers.
        exchange_bytes = can_exchange && !can_drop_rows(plan) ? exchange_bytes : 0;
    }

    /// Says whether its corners can be fetched together.
    bool add_grid(const TableLayout& layout, std::size_t samples) {
        const NodeFetches nodes = node_fetches(layout);
        const std::size_t axes = layout.nodes.axes.size();
        const NodeShape& node = layout.nodes.blended;
        const std::size_t per_sample =
            nodes.planes * nodes.count * divide_up(node.node_words, node.in_texel());
        fetches += 2 * axes + samples * per_sample;

        if (samples == 1) {
            exchange_bytes += 2 * nodes.together() * sizeof(std::uint32_t);
            reads_planes = reads_planes || nodes.planes > 1;
            grid_bytes += nodes.count >= 4 ? layout.bytes_to_expect() : 0;
        }
        return axes > 1 && nodes.count >= 2;
    }
};

/// On a GPU, few large work-groups take the least local memory and have the least to merge.
/// On a CPU, a work-item alone in its group has its accumulators to itself.
LaunchShape choose_group_shape(const KernelTarget& target) {
    const std::size_t usual = target.is_gpu ? 1024 : 1;
    const std::size_t wanted =
        target.tuning.work_group_size != 0 ? target.tuning.work_group_size : usual;
    const std::size_t group_size = std::min(wanted, target.most_work_items);
    const std::size_t affordable = target.is_gpu ? 40 << 10 : 256 << 10;
    return {.group_size = group_size,
            .queries_per_item = divide_up(2048, group_size),
            .most_groups = target.compute_units * (target.is_gpu ? divide_up(2048, group_size) : 4),
            .accumulator_bytes = std::min(affordable, target.local_bytes * 7 / 8),
            .adds_longs = target.has_long_atomics,
            .peeks_at_keys = target.takes_ptx};
}

bool is_plain_grid(const TableLayout& layout) {
    const TableData& table = layout.data();
    const auto is_plain = [](const Axis& axis) {
        return !axis.input && !axis.log && axis.edge != Edge::wrap;
    };
    return !layout.is_portable() && is_multilinear(table.definition) &&
           !layout.nodes.stored.is_coded() && table.real_type() == Type::float32 &&
           layout.nodes.axes.size() <= 4 && layout.nodes.stored.node_words <= texel_words &&
           std::ranges::none_of(table.value_columns(),
                                [&](std::size_t column) { return table.is_log_channel(column); }) &&
           std::ranges::all_of(table.definition.axes, is_plain) &&
           std::ranges::all_of(layout.nodes.axes, &LineLayout::guess_is_close, &AxisLayout::line);
}

/// Whether the query is itself the place of a record of up to two words.
bool is_plain_array(const Match& match, const TableLayout& layout) {
    const TableData& table = layout.data();
    const bool is_direct = match.by_row ? !layout.rows.place_of_row_word
                                        : table.kind() == TableKind::key && !table.keys->hash;
    return !layout.is_portable() && is_direct && layout.rows.hot.stride_bits <= 64 &&
           table.codings.empty();
}

/// Whether the plan is only arithmetic and a few fetches, without a branch.
bool can_vectorise(const Plan& plan, const std::vector<TableLayout>& layouts) {
    const auto is_plain = [&](const Node& node) {
        return std::visit(
            Overloaded{
                [&](const Sample& sample) { return is_plain_grid(layouts[sample.table]); },
                [&](const Match& match) { return is_plain_array(match, layouts[match.table]); },
                [&](const Cell&) { return !is_compound(node.type); },
                [](const Input&) { return true; }, [](const Channel&) { return true; },
                [](const auto&) { return false; }},
            node.operation);
    };
    const auto is_float64 = [](const Node& node) {
        return node.as<Input>() != nullptr && node.type == Type::float64;
    };
    return !plan.statement && !plan.bags && std::ranges::all_of(plan.nodes, is_plain) &&
           std::ranges::none_of(plan.nodes, is_float64);
}

LaunchShape choose_shape(const Plan& plan, const Demand& demand, const KernelTarget& target) {
    const Tuning& tuning = target.tuning;
    const bool share = tuning.cooperative.value_or(target.is_gpu);
    // A grid that fits the first-level cache is read fastest directly.
    constexpr std::size_t small_grid = 256 << 10;
    LaunchShape shape;
    std::size_t local_bytes = 0;
    if (plan.bags && share && demand.widest_texels > 1) {
        constexpr std::size_t most_lanes = 32;
        shape.lanes = std::min(std::bit_ceil(demand.widest_texels), most_lanes);
        shape.splits_rows = true;
    } else if (plan.bags) {
        shape.lanes = share ? BagSink::lanes : 1;
        local_bytes = share ? bag_local_bytes : 0;
    } else if (share) {
        shape.lanes = std::min(std::bit_floor(demand.widest_texels), line_words / texel_words);
        shape.cooperative =
            demand.exchange_bytes != 0 &&
            (tuning.cooperative || demand.reads_planes || demand.grid_bytes > small_grid);
        local_bytes = shape.cooperative ? demand.exchange_bytes : 0;
    }

    const std::size_t room =
        local_bytes == 0 ? target.most_work_items : target.local_bytes * 7 / 8 / local_bytes;
    // Each work-group takes a kilobyte of NVIDIA's first-level cache, which a hash's pilots want.
    const bool is_light = demand.only_hashes && shape.lanes == 1 && demand.fetches <= 16;
    const std::size_t usual = target.takes_ptx && is_light ? 1024 : 128;
    const std::size_t wanted = tuning.work_group_size != 0 ? tuning.work_group_size : usual;
    shape.group_size =
        std::min({wanted, target.most_work_items, std::bit_floor(std::max<std::size_t>(room, 1))});
    if (shape.group_size % shape.lanes != 0 || (shape.cooperative && shape.group_size < 16)) {
        shape = {.group_size = std::min(wanted, target.most_work_items)};
    }
    if (!plan.bags) {
        shape.queries_per_item = std::clamp<std::size_t>(tuning.queries_per_item, 1, 16);
    }
    return shape;
}

/// Unless it is tuned otherwise, a work-item then takes a long run of rows by itself.
LaunchShape looking_ahead(LaunchShape shape, const Plan& plan,
                          const std::vector<TableLayout>& layouts, const Tuning& tuning) {
    const bool is_tuned = tuning.work_group_size != 0 || tuning.queries_per_item != 0;
    if (!plan.groups && !plan.bags && shape.lanes == 1 && !is_tuned) {
        shape = {.group_size = 1,
                 .queries_per_item = 2048,
                 .loops = true,
                 .vectorised = can_vectorise(plan, layouts)};
    }
    shape.looks_ahead = true;
    return shape;
}

/// Whole vectors of work-items, each with a few rows.
LaunchShape with_short_loops(LaunchShape shape, std::size_t most_work_items) {
    constexpr std::size_t widest_vector = 16;
    shape.group_size = std::min(round_up(shape.group_size, widest_vector), most_work_items);
    shape.queries_per_item = std::min<std::size_t>(shape.queries_per_item, 8);
    shape.most_groups = LaunchShape().most_groups;
    return shape;
}

} // namespace

std::size_t longest_bag(const Plan& plan, const KernelTarget& target) {
    std::size_t passes = 1;
    for (const Output& output : plan.outputs) {
        passes += divide_up(plan.nodes[output.node].type.bytes(), texel_bytes);
    }
    // An id's search takes fewer than 16 turns.
    return target.limits_loops ? 4096 / passes : BagSink::longest_on_device;
}

KernelSource make_kernel(const Plan& plan, const std::vector<TableLayout>& layouts,
                         const KernelTarget& target) {
    const Demand demand(plan, layouts);
    LaunchShape shape =
        plan.groups ? choose_group_shape(target) : choose_shape(plan, demand, target);
    if (target.looks_ahead && !shape.cooperative) {
        shape = looking_ahead(shape, plan, layouts, target.tuning);
    }
    if (target.limits_loops) {
        shape = with_short_loops(shape, target.most_work_items);
    }
    shape.longest_bag = longest_bag(plan, target);

    SourceWriter out;
    out.include("accessors/common.cl");
    out.once(target.storage_source);
    out.include("batch/batch.cl");
    out.include("batch/stream.cl", {{"$PTX", target.takes_ptx ? "1" : "0"}});
    AnswerWriter answers(out, plan, layouts, shape);
    answers.write_function();
    (plan.bags     ? write_bag_sink
     : plan.groups ? write_group_sink
                   : write_row_sink)(out, answers, plan, shape);

    return {out.text(), shape, demand.fetches};
}

} // namespace texeldb::detail
