#pragma once

#include "plan/groups.hpp"

#include <mutex>

/// What a plan finds out about a stretch of rows, besides any rows of its result.
namespace texeldb::detail {

/// A check that failed on the way to the result.
struct Fault {
    std::uint64_t row = 0;
    std::size_t check = 0;
};

/// Ends a batch. Whoever made the plan knows what its checks mean, and makes an `Error` of this.
struct Faulted : std::exception {
    explicit Faulted(Fault first) : fault(first) {}

    Fault fault;
};

struct JoinTally {
    std::uint64_t rows = 0;
    std::uint64_t misses = 0;
};

struct ResidentTotals {
    std::vector<DeviceColumn> columns{}; ///< The keys, and then the aggregates.
    bool are_ordered = false;            ///< By their keys, and strings by their codes.
};

struct Report {
    explicit Report(const Plan& plan) : joins(plan.reporting.joins), groups(plan) {}

    std::optional<Fault> fault; ///< The first.
    std::vector<JoinTally> joins;
    Groups groups;
    ResidentTotals totals; ///< Instead of the groups, if the device has finished them.
};

/// Adds up the reports of a batch's chunks, from any number of threads.
class ReportCollector {
public:
    explicit ReportCollector(const Plan& plan) : total_(plan) {}

    /// Throws `Faulted` to stop the batch. Chunks are dealt in order and those in hand finish, so
    /// the total then has the batch's first fault.
    void add(Report report);
    Report& total() { return total_; }

private:
    std::mutex mutex_;
    Report total_;
};

} // namespace texeldb::detail
