#pragma once

#include "codegen/report_layout.hpp"
#include "run/compactor.hpp"

namespace texeldb::detail {

/// Turns a report's groups into columns of keys and aggregates, on the device, so that their
/// accumulators never cross to the host. Any number of threads may use it.
class GroupFinisher {
public:
    /// Columns with a row for each group that there could be.
    struct Draft {
        std::vector<DeviceColumn> columns;
        Buffer absent; ///< A byte for each row.
        Buffer report;
        ReportLayout layout;
    };

    GroupFinisher(const Launcher& launcher, const Compactor& compactor);

    [[nodiscard]] static bool can_finish(const Plan& plan);
    /// The host is quicker with a few groups. `slots` matters only if they are hashed.
    [[nodiscard]] static bool is_worth_it(const Plan& plan, const ReportLayout& layout,
                                          std::size_t slots);

    /// It does not wait, so its launches are queued while the batch's kernel is still running.
    [[nodiscard]] Draft draft(const Plan& plan, const DeviceBatch& batch, Stream& stream,
                              BufferPool& pool) const;
    /// Leaves out the rows that are absent. Without any groups, it gives no columns.
    [[nodiscard]] ResidentTotals close_up(Draft draft, std::size_t absent_rows, Stream& stream,
                                          BufferPool& pool) const;

private:
    class Writer;

    /// Puts the rows in the order of their hashed keys.
    void sort(Compactor::Kept& kept, const Draft& draft, Stream& stream, BufferPool& pool) const;

    const Launcher& launcher_;
    const Compactor& compactor_;
    std::shared_ptr<const Kernel> mark_absent_;
    std::shared_ptr<const Kernel> write_keys_;
    std::shared_ptr<const Kernel> write_aggregates_;
    std::shared_ptr<const Kernel> merge_runs_;
};

} // namespace texeldb::detail
