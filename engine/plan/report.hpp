#pragma once

#include "plan/exact_sum.hpp"
#include "plan/plan.hpp"

#include <mutex>

/// What a plan finds out about a stretch of rows, besides any rows of its result.
namespace texeldb::detail {

using MeasureKind = GroupSink::Measure::Kind;

/// One measure of one group.
struct Accumulator {
    /// A count, or the greatest `order_key` so far: for a minimum, of the keys' complements.
    std::uint64_t number = 0;
    ExactSum sum{};

    void add(MeasureKind kind, Type type, Datum value);
    void add(MeasureKind kind, const Accumulator& other);
    /// The minimum or maximum, if there were any values.
    [[nodiscard]] Datum extreme(MeasureKind kind, Type type) const;
};

/// Accumulators for each distinct key, in order of arrival.
class Groups {
public:
    explicit Groups(const Plan& plan);

    /// Valid until the next call. Refuses one group too many.
    std::span<Accumulator> at(std::span<const Datum> key);
    void add(Groups other);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::span<const Datum> key(std::size_t group) const {
        return std::span(keys_).subspan(group * key_size_, key_size_);
    }
    [[nodiscard]] std::span<const Accumulator> measures(std::size_t group) const {
        return std::span(accumulators_).subspan(group * kinds_.size(), kinds_.size());
    }

private:
    /// Holds the key's group, or is empty.
    std::uint32_t& slot_for(std::span<const Datum> wanted);
    void grow();

    std::size_t size_ = 0;
    std::size_t key_size_ = 0;
    std::vector<MeasureKind> kinds_;
    std::vector<std::uint32_t> slots_; ///< A hash table of groups, at most half full.
    std::vector<Datum> keys_;
    std::vector<Accumulator> accumulators_;
};

[[noreturn]] void refuse_too_many_groups();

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

struct Report {
    explicit Report(const Plan& plan) : joins(plan.reporting.joins), groups(plan) {}

    std::optional<Fault> fault; ///< The first.
    std::vector<JoinTally> joins;
    Groups groups;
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
