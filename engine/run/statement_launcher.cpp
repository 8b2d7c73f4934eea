#include "run/statement_launcher.hpp"

#include "base/fail.hpp"
#include "codegen/bindings_layout.hpp"
#include "codegen/report_layout.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// A hash table of groups is kept a quarter full.
std::size_t slots_for(std::size_t groups) {
    return std::bit_ceil(4 * std::clamp<std::size_t>(groups, 256, GroupSink::most_groups));
}

bool reads_known(const Plan& plan) {
    return plan.statement->placeholders != 0 || !plan.statement->lists.empty() ||
           std::ranges::any_of(plan.nodes, [](const Node& node) {
               return node.as<Compute>() != nullptr &&
                      node.as<Compute>()->op >= Operator::known_string;
           });
}

} // namespace

std::string StatementLauncher::obstacle(const Plan& plan) const {
    const DeviceInfo& info = device_.info();
    if (plan.needs_fp64() && !info.fp64) {
        return fmt::format("it computes in float64, and {} has no fp64", info.name);
    }
    if (needs_long_atomics(plan) &&
        query_text(clGetDeviceInfo, info.id, CL_DEVICE_EXTENSIONS)
                .find("cl_khr_int64_extended_atomics") == std::string::npos) {
        return fmt::format("it keeps a 64-bit min or max, and {} has no 64-bit atomics", info.name);
    }
    return plan.inputs.size() > most_inputs
               ? fmt::format("it reads over {} input columns", most_inputs)
               : "";
}

Buffer StatementLauncher::upload(const Plan& plan, const Bindings& bindings) const {
    if (!reads_known(plan)) {
        return {};
    }
    std::vector<std::uint64_t> words = BindingsLayout(*plan.statement).words(bindings);
    return create("take a statement's values", clCreateBuffer, device_.context(),
                  cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR},
                  words.size() * sizeof words[0], static_cast<void*>(words.data()));
}

bool StatementLauncher::reports(const Plan& plan) {
    const StatementParts& parts = *plan.statement;
    return plan.groups || parts.checks != 0 || (parts.tallying && parts.joins != 0);
}

std::vector<std::uint32_t> StatementLauncher::attempt(const Plan& plan, DeviceBatch batch,
                                                      cl_command_queue queue,
                                                      std::span<const cl_event> waits,
                                                      Event& done) {
    std::vector<std::uint32_t> report(ReportLayout(plan).words(batch.slots));
    const std::size_t bytes = report.size() * sizeof report[0];
    BufferPool::Loan buffer = pool_.borrow(bytes);
    batch.report = buffer.get();
    const cl_uint zero = 0;
    const Event cleared = enqueue("clear a report", waits, clEnqueueFillBuffer, queue, batch.report,
                                  &zero, sizeof zero, std::size_t{0}, bytes);
    done = launcher_.enqueue(plan, batch, queue, std::array{cleared.get()});
    // A driver may run on past a failed command, so each is checked. Some spin a core in a read
    // that has to wait, so this one comes after.
    wait_for(done.get());
    wait_for(cleared.get());
    wait_for(read_buffer(queue, batch.report, bytes, report.data()).get());
    pool_.give_back(std::move(buffer));
    return report;
}

Event StatementLauncher::run(const Plan& plan, DeviceBatch batch, cl_command_queue queue,
                             std::span<const cl_event> waits, ReportCollector& reports) {
    if (batch.count == 0 || !StatementLauncher::reports(plan)) {
        return launcher_.enqueue(plan, batch, queue, waits);
    }
    Plan tried = plan;
    for (std::size_t wanted = slots_for(recent_groups_);;) {
        if (tried.groups) {
            tried.groups->wide_sums = needed_wide_sums_;
        }
        const ReportLayout layout(tried);
        batch.slots = affordable_slots(layout, wanted);
        Event done;
        const std::vector<std::uint32_t> report = attempt(tried, batch, queue, waits, done);
        if (report[0] == 0) {
            Report found = layout.read(tried, report, batch.position + batch.begin);
            recent_groups_ = found.groups.size();
            reports.add(std::move(found));
            return done;
        }
        if (report[0] == ReportLayout::sum_too_narrow && tried.groups && !tried.groups->wide_sums) {
            needed_wide_sums_ = true;
        } else if ((report[0] & ReportLayout::table_full) == 0 || batch.count == 1) {
            fail(ErrorKind::device,
                 "{} gave a report that makes no sense ({:#x}); try another device",
                 device_.info().name, report[0]);
        } else if (batch.slots == slots_for(GroupSink::most_groups)) {
            refuse_too_many_groups();
        } else if (wanted = slots_for(batch.slots);
                   affordable_slots(layout, wanted) == batch.slots) {
            return run_in_halves(plan, std::move(batch), queue, reports);
        }
    }
}

std::size_t StatementLauncher::affordable_slots(const ReportLayout& layout,
                                                std::size_t wanted) const {
    // The host holds a copy.
    constexpr std::uint64_t most_bytes = std::uint64_t{512} << 20;
    const std::uint64_t most_words = std::min(most_bytes, device_.info().max_allocation_bytes) / 4;
    while (wanted > 1 && layout.words(wanted) > most_words) {
        wanted /= 2;
    }
    return wanted;
}

Event StatementLauncher::run_in_halves(const Plan& plan, DeviceBatch batch, cl_command_queue queue,
                                       ReportCollector& reports) {
    recent_groups_ = batch.slots;
    const std::size_t rest = batch.count / 2;
    batch.count -= rest;
    run(plan, batch, queue, {}, reports);
    batch.begin += std::exchange(batch.count, rest);
    return run(plan, std::move(batch), queue, {}, reports);
}

const Compactor& StatementLauncher::compactor() {
    const std::scoped_lock lock(mutex_);
    return compactor_ ? *compactor_ : compactor_.emplace(device_, launcher_, pool_);
}

cl_command_queue StatementLauncher::own_queue() {
    const std::scoped_lock lock(mutex_);
    if (!own_queue_) {
        own_queue_ = device_.make_queue();
    }
    return own_queue_.get();
}

} // namespace texeldb::detail
