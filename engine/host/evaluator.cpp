#include "host/evaluator.hpp"

#include "base/parallel.hpp"
#include "host/bags.hpp"
#include "host/block.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

void copy_answers(const Plan& plan, std::span<const ColumnView> values, const HostBatch& batch,
                  Chunk chunk) {
    for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
        const std::size_t width = plan.outputs[i].type.bytes();
        std::memcpy(batch.outputs[i] + chunk.begin * width, values[plan.outputs[i].node].data(),
                    chunk.size() * width);
    }
    for (std::size_t i = 0; i < plan.masks.size(); ++i) {
        std::memcpy(batch.masks[i] + chunk.begin, values[plan.masks[i]].nulls(), chunk.size());
    }
}

std::optional<Fault> first_fault(const Plan& plan, const Block& block, std::uint64_t position) {
    const std::vector<NodeId> sources = plan.fault_sources();
    const ColumnView kept = block.values()[plan.statement->kept];
    for (std::size_t i = 0; i < block.size(); ++i) {
        for (const NodeId id : sources) {
            if (block.fault(id, i) != 0 && !kept.is_null(i)) {
                return Fault{position + i, block.fault(id, i) - 1U};
            }
        }
    }
    return std::nullopt;
}

void tally_joins(const Plan& plan, const Block& block, std::span<JoinTally> joins) {
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        const auto* const tally = plan.nodes[id].as<Tally>();
        for (std::size_t i = 0; tally != nullptr && i < block.size(); ++i) {
            const Datum missed = datum_at(block.values()[id], i);
            joins[tally->join].rows += missed.null ? 0 : 1;
            joins[tally->join].misses += missed.bits;
        }
    }
}

void accumulate(const Plan& plan, const Block& block, Groups& groups) {
    const GroupSink& sink = *plan.groups;
    const std::span values = block.values();
    std::vector<Datum> key(sink.keys.size());
    for (std::size_t i = 0; i < block.size(); ++i) {
        if (values[plan.statement->kept].is_null(i)) {
            continue;
        }
        std::ranges::transform(sink.keys, key.begin(),
                               [&](const auto& part) { return datum_at(values[part.node], i); });
        const std::span accumulators = groups.at(key);
        for (std::size_t m = 0; m < accumulators.size(); ++m) {
            if (const ColumnView& column = values[sink.measures[m].node]; !column.is_null(i)) {
                accumulators[m].add(sink.measures[m].kind, column.type().element,
                                    datum_at(column, i));
            }
        }
    }
}

} // namespace

HostEvaluator::HostEvaluator(const std::vector<Table>& tables) {
    for (const Table& table : tables) {
        finders_.push_back(std::make_unique<Finder>(table));
    }
}

HostEvaluator::~HostEvaluator() = default;

void HostEvaluator::for_each_block(const Request& request, const HostBatch& batch,
                                   const Bindings& bindings, std::uint64_t position,
                                   const std::function<void(const Block&, Chunk)>& sink) const {
    constexpr std::size_t block_size = 4096;
    const Block::Setting setting{finders_, request.plan, request.plan.live_nodes(), bindings};
    // Starting a thread costs as much as a block or two.
    const std::size_t threads = 1 + batch.first_input(batch.count) / (4 * block_size);
    ChunkDealer(batch, block_size).run(std::min(threads, core_count()), [&](Chunk chunk) {
        const std::size_t begin = batch.first_input(chunk.begin);
        const std::size_t end = batch.first_input(chunk.end);
        sink(Block(setting, request.adapter.adapt(batch.arrays, begin, end), position + begin,
                   end - begin),
             chunk);
    });
}

void HostEvaluator::run(const Request& request, const HostBatch& batch) const {
    const Plan& plan = request.plan;
    for_each_block(request, batch, {}, 0, [&](const Block& block, Chunk chunk) {
        (plan.bags ? reduce_bags : copy_answers)(plan, block.values(), batch, chunk);
    });
}

void HostEvaluator::run(const Request& request, const HostBatch& batch, const Bindings& bindings,
                        std::uint64_t position, ReportCollector& reports) const {
    const Plan& plan = request.plan;
    for_each_block(request, batch, bindings, position, [&](const Block& block, Chunk chunk) {
        Report report(plan);
        if (plan.statement->checks != 0) {
            report.fault = first_fault(plan, block, position + chunk.begin);
        }
        if (plan.statement->tallying) {
            tally_joins(plan, block, report.joins);
        }
        if (plan.groups) {
            accumulate(plan, block, report.groups);
        }
        copy_answers(plan, block.values(), batch, chunk);
        reports.add(std::move(report));
    });
}

} // namespace texeldb::detail
