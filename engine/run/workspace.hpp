#pragma once

#include "base/spare.hpp"
#include "codegen/report_layout.hpp"
#include "run/buffer_pool.hpp"
#include "run/launcher.hpp"

#include <atomic>

namespace texeldb::detail {

struct DeviceTables;

/// What the runs of a statement, or of all lookups, keep for the next: buffers, and how much room
/// their reports needed. Any number of threads may use it.
class Workspace {
public:
    /// Launches a chunk of at most `ReportLayout::most_rows`. If the plan `reports`, this waits for
    /// it and adds its report, having tried again with more room if the groups lacked any.
    void launch(const DeviceTables& tables, const Routine& routine, DeviceBatch batch,
                Stream& stream, ReportCollector& reports);

    BufferPool& pool() { return *pool_; }

private:
    /// A report, unless the kernel met one of the `ReportLayout::Trouble`s.
    struct Attempt {
        std::uint64_t troubles = 0;
        std::optional<Report> report{};
    };

    /// With `may_finish`, the device turns many groups into columns.
    Attempt attempt(const DeviceTables& tables, const Routine& routine, DeviceBatch batch,
                    bool may_finish, Stream& stream);
    /// Blocks until it has that much of the batch's report.
    std::vector<std::uint64_t> read_report(const Device& device, const DeviceBatch& batch,
                                           std::size_t bytes, Stream& stream);
    void narrow_keys(const DeviceTables& tables, Plan& plan, const DeviceBatch& batch,
                     Stream& stream);
    Plan fitted(const DeviceTables& tables, Plan plan, const DeviceBatch& batch, Stream& stream);

    std::shared_ptr<BufferPool> pool_ = std::make_shared<BufferPool>();
    Spare<std::shared_ptr<std::byte>> mailbox_;  ///< Pinned memory for small reports.
    std::atomic<std::size_t> recent_groups_ = 0; ///< Sizes the next hash table.
    std::atomic<bool> needed_wide_sums_ = false;
    std::atomic<bool> had_sparse_keys_ = false;
};

} // namespace texeldb::detail
