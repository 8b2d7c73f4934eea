#pragma once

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
    void launch(const DeviceTables& tables, const Plan& plan, DeviceBatch batch, Stream& stream,
                ReportCollector& reports);

    BufferPool& pool() { return *pool_; }

private:
    /// A report, unless the kernel met one of the `ReportLayout::Trouble`s.
    struct Attempt {
        std::uint64_t troubles = 0;
        std::optional<Report> report{};
    };

    Attempt attempt(const DeviceTables& tables, const Plan& plan, DeviceBatch batch,
                    Stream& stream);
    void narrow_keys(const DeviceTables& tables, Plan& plan, DeviceBatch batch, Stream& stream);
    Plan fitted(const DeviceTables& tables, Plan plan, const DeviceBatch& batch, Stream& stream);

    std::shared_ptr<BufferPool> pool_ = std::make_shared<BufferPool>();
    std::atomic<std::size_t> recent_groups_ = 0; ///< Sizes the next hash table.
    std::atomic<bool> needed_wide_sums_ = false;
    std::atomic<bool> had_sparse_keys_ = false;
};

} // namespace texeldb::detail
