#include "host/evaluator.hpp"

#include "base/lazy.hpp"
#include "base/parallel.hpp"
#include "base/spare.hpp"
#include "host/bags.hpp"
#include "host/block.hpp"
#include "host/grouper.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// One thread's share of a batch: it takes chunks through blocks to the plan's sink.
class Worker {
public:
    /// `block` is null, or one that an earlier worker of this schedule has left.
    Worker(const Schedule& schedule, const Batch& batch, std::unique_ptr<Block> block = {})
        : schedule_(schedule), plan_(schedule.plan), batch_(batch), report_(plan_),
          block_(std::move(block)) {
        if (plan_.groups) {
            grouper_.emplace(*plan_.groups, batch.count);
        }
    }

    /// Stops at the first block with a fault.
    void work_on(Chunk chunk) {
        const ChunkInputs inputs = batch_.inputs_of(chunk);
        for (Chunk rest = chunk; rest.size() != 0 && !report_.fault;) {
            const Chunk part = batch_.head_of(rest, schedule_.block_rows);
            evaluate(inputs, batch_.first_input(chunk.begin), part);
            if (plan_.bags) {
                reduce_bags(plan_, *block_, batch_, part);
            } else {
                grouper_ ? grouper_->add(*block_, report_.groups) : write_rows(part);
            }
            rest.begin = part.end;
        }
    }

    Report& report() { return report_; }
    /// Null if the block holds a statement's parameters, or has grown for a long bag.
    std::unique_ptr<Block> leave_block() {
        const bool is_plain = block_ && batch_.bindings == nullptr &&
                              block_->capacity() < schedule_.block_rows + texel_bytes;
        return is_plain ? std::move(block_) : nullptr;
    }

private:
    void evaluate(const ChunkInputs& inputs, std::size_t first_of_chunk, Chunk part) {
        const std::size_t first = batch_.first_input(part.begin);
        const std::size_t size = batch_.first_input(part.end) - first;
        if (!block_ || block_->capacity() < size) {
            const std::size_t usual =
                std::min(schedule_.block_rows, batch_.first_input(batch_.count));
            block_ = std::make_unique<Block>(schedule_, batch_.bindings, std::max(size, usual));
        }
        for (std::size_t i = 0; !plan_.bags && !schedule_.drops_rows && i < plan_.outputs.size();
             ++i) {
            block_->aim(plan_.outputs[i].node, place_of(i, part.begin));
        }
        block_->evaluate({inputs.views, first - first_of_chunk, size, batch_.position + first},
                         report_);
    }

    [[nodiscard]] std::byte* place_of(std::size_t output, std::size_t answer) const {
        return batch_.written[output] + answer * plan_.outputs[output].type.bytes();
    }

    void write_rows(Chunk part) {
        for (std::size_t i = 0; i < plan_.outputs.size(); ++i) {
            block_->copy_values(plan_.outputs[i].node, place_of(i, part.begin));
        }
        for (std::size_t i = 0; i < plan_.masks.size(); ++i) {
            auto* const mask = reinterpret_cast<std::uint8_t*>(batch_.written[plan_.mask_array(i)]);
            block_->copy_nulls(plan_.masks[i], {mask + part.begin, part.size()});
        }
    }

    const Schedule& schedule_;
    const Plan& plan_;
    const Batch& batch_;
    Report report_;
    std::unique_ptr<Block> block_;
    std::optional<Grouper> grouper_;
};

/// Runs the batches of one plan. Any number of threads may use it.
class Crew {
public:
    explicit Crew(Schedule schedule) : schedule_(std::move(schedule)) {}

    void run(const Batch& batch, ReportCollector& reports) {
        const std::size_t size = std::max(batch.count, batch.first_input(batch.count));
        size > chunk_rows ? run_on_all_cores(batch, size, reports) : run_alone(batch, reports);
    }

private:
    /// Waking a thread costs about as much as a chunk of the quickest lookups.
    static constexpr std::size_t chunk_rows = 1 << 14;

    /// A small batch would spend much of its time on making a block, so it passes one on.
    void run_alone(const Batch& batch, ReportCollector& reports) {
        Worker worker(schedule_, batch, block_.take());
        worker.work_on({0, batch.count});
        block_.leave(worker.leave_block());
        if (schedule_.plan.reports()) {
            reports.add(std::move(worker.report()));
        }
        batch.tell_progress(batch.count);
    }

    void run_on_all_cores(const Batch& batch, std::size_t size, ReportCollector& reports) const {
        std::vector<std::optional<Worker>> workers(std::min(core_count(), 1 + size / chunk_rows));
        ChunkDealer(batch, chunk_rows).run(workers.size(), [&](Chunk chunk, std::size_t thread) {
            Worker& worker =
                workers[thread] ? *workers[thread] : workers[thread].emplace(schedule_, batch);
            worker.work_on(chunk);
            if (worker.report().fault) {
                reports.add(std::move(worker.report()));
            }
        });
        for (std::optional<Worker>& worker : workers) {
            if (worker && schedule_.plan.reports()) {
                reports.add(std::move(worker->report()));
            }
        }
    }

    const Schedule schedule_;
    Spare<std::unique_ptr<Block>> block_;
};

class HostEngine final : public Evaluator {
public:
    explicit HostEngine(const std::vector<Table>& tables)
        : tables_(tables), laid_out_(tables.size()) {}

    [[nodiscard]] Program prepare(const Plan& plan) const override {
        const auto table_at = [&](std::size_t number) -> const HostTable& {
            return laid_out_[number].get([&] { return HostTable(tables_[number]); });
        };
        return std::bind_front(&Crew::run, std::make_shared<Crew>(Schedule(plan, table_at)));
    }

    [[nodiscard]] std::unique_ptr<const Evaluator> updated(const std::vector<Table>& tables,
                                                           std::size_t number) const override {
        auto next = std::make_unique<HostEngine>(tables);
        next->laid_out_ = laid_out_;
        next->laid_out_[number] = {};
        return next;
    }

private:
    std::vector<Table> tables_;
    std::vector<Lazy<HostTable>> laid_out_;
};

} // namespace

std::unique_ptr<const Evaluator> make_host_engine(const std::vector<Table>& tables) {
    return std::make_unique<HostEngine>(tables);
}

} // namespace texeldb::detail
