#pragma once

#include "codegen/report_layout.hpp"
#include "plan/bindings.hpp"
#include "run/compactor.hpp"

#include <atomic>

namespace texeldb::detail {

/// What the runs of one statement share on the device. Any number of threads may use it.
class StatementLauncher {
public:
    StatementLauncher(const Device& device, const Launcher& launcher)
        : device_(device), launcher_(launcher), pool_(device) {}

    /// Why the device cannot run the plan; empty if it can.
    [[nodiscard]] std::string obstacle(const Plan& plan) const;
    /// The kernel's array `known`; empty if it reads none of it.
    [[nodiscard]] Buffer upload(const Plan& plan, const Bindings& bindings) const;

    /// Whether the kernel has anything to tell besides its rows.
    [[nodiscard]] static bool reports(const Plan& plan);
    /// Enqueues a chunk of at most `ReportLayout::most_rows`. If the plan `reports`, this waits for
    /// it and adds its report, having tried again with more room if the groups lacked any.
    Event run(const Plan& plan, DeviceBatch batch, cl_command_queue queue,
              std::span<const cl_event> waits, ReportCollector& reports);

    BufferPool& pool() { return pool_; }
    const Compactor& compactor();
    /// For work that needs nothing of the application's, whose queue may be held up.
    cl_command_queue own_queue();

private:
    std::vector<std::uint32_t> attempt(const Plan& plan, DeviceBatch batch, cl_command_queue queue,
                                       std::span<const cl_event> waits, Event& done);

    [[nodiscard]] std::size_t affordable_slots(const ReportLayout& layout,
                                               std::size_t wanted) const;
    /// For a chunk with more groups than a table of any affordable size holds.
    Event run_in_halves(const Plan& plan, DeviceBatch batch, cl_command_queue queue,
                        ReportCollector& reports);

    const Device& device_;
    const Launcher& launcher_;
    BufferPool pool_;
    std::atomic<std::size_t> recent_groups_ = 0; ///< Sizes the next hash table.
    std::atomic<bool> needed_wide_sums_ = false;
    std::mutex mutex_;
    std::optional<Compactor> compactor_;
    Queue own_queue_;
};

} // namespace texeldb::detail
