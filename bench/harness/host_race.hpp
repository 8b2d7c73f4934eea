#pragma once

#include "harness/check.hpp"
#include "harness/data.hpp"
#include "harness/race.hpp"

namespace texeldb::bench {

/// A table, queries in host memory, and the right values of the table's last column.
struct HostProblem {
    std::string name;
    Table table;
    std::vector<Column> queries;
    Reference reference;

    [[nodiscard]] std::size_t size() const { return queries.front().size(); }
    [[nodiscard]] const Column& asked() const { return table.columns().back(); }
    [[nodiscard]] Record blank_record(const Setup& setup) const;
    /// Throws unless those are its answers; otherwise marks the record as TexelDB's, and checked.
    void check_resident(const Database& database, const DeviceResult& result, Record& record) const;
};

/// A copy of a problem's queries, and room for `count` answers, in one kind of host memory.
/// Copies share the memory. The problem must outlive them.
struct HostArrays {
    using Allocate = std::function<std::shared_ptr<std::byte>(std::size_t bytes)>;

    HostArrays(const HostProblem& of, std::size_t answers, const Allocate& allocate);

    void overwrite_answers() const;
    /// Throws unless they answer the first `count` queries; returns their checksum.
    [[nodiscard]] std::uint64_t check_answers() const;

    const HostProblem& problem;
    std::size_t count;
    std::vector<ColumnView> queries;
    std::span<std::byte> values;
    std::span<std::byte> missing;

private:
    std::vector<std::shared_ptr<std::byte>> memory_;
};

/// Blocking calls from host arrays to host arrays. Each takes the next run of the queries, so that
/// small batches do not find their rows in the host's cache merely by being repeated.
class HostLookups final : public Contender {
public:
    HostLookups(const Database& database, HostArrays arrays);

    std::uint64_t run() override;
    void wait() override {}
    std::uint64_t verify() override;

private:
    HostArrays arrays_;
    OpenTable table_;
    ResultView result_;
    LookupOptions options_;
    Queries queries_;
    std::size_t next_ = 0;
};

} // namespace texeldb::bench
