#include "oracle/evaluator.hpp"

#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "oracle/bags.hpp"
#include "oracle/block.hpp"

#include <algorithm>

namespace texeldb::detail::oracle {
namespace {

void copy_answers(const Plan& plan, std::span<const ColumnView> values, const Batch& batch,
                  Chunk chunk) {
    for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
        const std::size_t width = plan.outputs[i].type.bytes();
        std::memcpy(batch.written[i] + chunk.begin * width, values[plan.outputs[i].node].data(),
                    chunk.size() * width);
    }
    for (std::size_t i = 0; i < plan.masks.size(); ++i) {
        std::memcpy(batch.written[plan.mask_array(i)] + chunk.begin, values[plan.masks[i]].nulls(),
                    chunk.size());
    }
}

std::optional<Fault> first_fault(const Plan& plan, const Block& block, std::uint64_t position) {
    const std::vector<NodeId> sources = plan.fault_sources();
    const ColumnView kept = plan.statement ? block.values()[plan.statement->kept] : ColumnView();
    for (std::size_t i = 0; i < block.size(); ++i) {
        for (const NodeId id : sources) {
            if (block.fault(id, i) != 0 && !kept.is_null(i)) {
                return Fault{position + i, block.fault(id, i) - 1U};
            }
        }
    }
    return std::nullopt;
}

void tally_joins(const Plan& plan, const Block& block, std::uint64_t position, Report& report) {
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        const auto* const tally = plan.nodes[id].as<Tally>();
        for (std::size_t i = 0; tally != nullptr && i < block.size(); ++i) {
            const Datum missed = datum_at(block.values()[id], i);
            report.joins[tally->join].rows += missed.null ? 0 : 1;
            report.joins[tally->join].misses += missed.bits;
            if (missed.is_true() && plan.reporting.refuses_misses &&
                (!report.fault || position + i < report.fault->row)) {
                report.fault = {position + i, plan.reporting.checks + tally->join};
            }
        }
    }
}

void accumulate(const Plan& plan, const Block& block, Groups& groups) {
    const GroupSink& sink = *plan.groups;
    const std::span values = block.values();
    for (std::size_t i = 0; i < block.size(); ++i) {
        if (values[plan.statement->kept].is_null(i)) {
            continue;
        }
        std::vector<std::uint64_t> key(groups.key_words());
        for (std::size_t part = 0; part < sink.keys.size(); ++part) {
            const Datum value = datum_at(values[sink.keys[part].node], i);
            key[part] = value.bits;
            key.back() |= std::uint64_t{value.null} << part;
        }
        std::uint32_t group = 0;
        groups.find_or_add(key, {&group, 1});
        for (std::size_t m = 0; m < sink.measures.size(); ++m) {
            groups.measures()[m].add({&group, 1}, values[sink.measures[m].node].slice(i, i + 1));
        }
    }
}

Report report_on(const Plan& plan, const Block& block, std::uint64_t position) {
    Report report(plan);
    if (plan.reporting.checks != 0) {
        report.fault = first_fault(plan, block, position);
    }
    if (plan.reporting.tallies()) {
        tally_joins(plan, block, position, report);
    }
    if (plan.groups) {
        accumulate(plan, block, report.groups);
    }
    return report;
}

} // namespace

PlainEvaluator::PlainEvaluator(const std::vector<Table>& tables)
    : finders_(transformed(tables,
                           [](const Table& table) { return std::make_unique<Finder>(table); })) {}

PlainEvaluator::~PlainEvaluator() = default;

void PlainEvaluator::run(const Plan& plan, const Batch& batch, ReportCollector& reports) const {
    constexpr std::size_t block_size = 4096;
    const Block::Shared shared{finders_, plan, plan.live_nodes(), batch.bindings};
    // Starting a thread costs as much as a block or two.
    const std::size_t threads = 1 + batch.first_input(batch.count) / (4 * block_size);
    ChunkDealer(batch, block_size).run(std::min(threads, core_count()), [&](Chunk chunk) {
        const std::size_t begin = batch.first_input(chunk.begin);
        const Block block(shared, batch.inputs_of(chunk), batch.position + begin,
                          batch.first_input(chunk.end) - begin);
        (plan.bags ? reduce_bags : copy_answers)(plan, block.values(), batch, chunk);
        if (plan.reports() && !plan.bags) {
            reports.add(report_on(plan, block, batch.position + begin));
        }
    });
}

} // namespace texeldb::detail::oracle
