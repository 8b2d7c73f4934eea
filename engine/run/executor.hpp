#pragma once

#include "host/evaluator.hpp"
#include "run/delivery.hpp"
#include "run/device_tables.hpp"

#include <texeldb/pack.hpp>

namespace texeldb::detail {

/// One batch of a lookup, of bags or of a statement.
struct Job {
    std::shared_ptr<const Routine> routine;
    /// One for each of the plan's inputs and then, for ragged bags, the offsets. All are on one
    /// side.
    std::vector<Array> arrays{};
    Batch batch{}; ///< Without its arrays and offsets, which the executor fills in.
    std::vector<Event> waits{};
    std::vector<Buffer> borrowed{}; ///< Its arrays that must stay out of a pool until it has ended.
    CudaOptions cuda{};
    Workspace* workspace = nullptr; ///< A statement's own.
    bool stays_on_host = false;
    bool is_whole_run = false; ///< No other batch adds to its groups, so a device may finish them.
};

struct Finished {
    Report report;
    std::size_t rows = 0;
    std::string note{}; ///< As `Result::note`.
};

/// Runs every plan over a pack's tables: on the device if it can, and otherwise on the host, from
/// arrays on either to answers on either. Any number of threads may use it.
class Executor {
public:
    /// Without `tables`, `why_host` says why there is no device.
    Executor(Pack pack, std::unique_ptr<const DeviceTables> tables, std::string why_host);
    /// After an update of the table with that number. The host keeps its copies of the others.
    Executor(const Executor& old, Pack pack, std::size_t number,
             std::unique_ptr<const DeviceTables> tables);
    /// With no device, and another evaluator than the host engine.
    Executor(Pack pack, std::unique_ptr<const Evaluator> host);

    /// Throws `Faulted` for the first row that fails one of the plan's checks.
    Finished run(Job job, Destination destination) const;
    /// Puts a statement's columns, whose strings are the pack's codes, where a job would have.
    void deliver(std::span<const Column> columns, std::vector<Array> read, const CudaOptions& cuda,
                 Destination destination) const;
    /// Why the device cannot run the plan, as `Result::note`; empty if it can, or if there is none.
    [[nodiscard]] std::string obstacle(const Plan& plan, std::size_t longest_bag = 0) const;

    /// The routine that was made for the same key lately, or else one of `plan()`.
    template <class MakePlan>
    [[nodiscard]] std::shared_ptr<const Routine> routine(const std::string& key,
                                                         const MakePlan& plan) const {
        return routines_.get(key, [&] { return std::make_shared<const Routine>(plan()); });
    }

    /// Refuses a resident array that cannot be read here.
    void check(const Array& array, std::string_view what) const;
    /// These block, and come after all that is in the shared queue.
    [[nodiscard]] DeviceColumn upload(const ColumnView& column) const;
    [[nodiscard]] Column download(const DeviceColumn& column, std::size_t begin,
                                  std::size_t end) const;

    [[nodiscard]] const Pack& pack() const { return pack_; }
    [[nodiscard]] const std::shared_ptr<const Dictionary>& dictionary() const;
    /// Null on the host.
    [[nodiscard]] const DeviceTables* tables() const { return tables_.get(); }
    [[nodiscard]] const std::string& why_host() const { return why_host_; }
    /// Throws on the host: `what` needs a device.
    [[nodiscard]] const DeviceTables& require_device(std::string_view what) const;

private:
    class Run;

    Pack pack_;
    std::unique_ptr<const Evaluator> host_;
    std::unique_ptr<const DeviceTables> tables_;
    std::string why_host_;
    mutable RecentCache<std::string, const Routine> routines_{64};
};

} // namespace texeldb::detail
