#pragma once

#include "plan/bindings.hpp"
#include "plan/host_batch.hpp"
#include "plan/report.hpp"

namespace texeldb::detail {

class Block;
class Finder;

/// Runs plans on the host, on all cores: the tests' reference, and the fallback without a device.
class HostEvaluator {
public:
    explicit HostEvaluator(const std::vector<Table>& tables);
    ~HostEvaluator();
    HostEvaluator(const HostEvaluator&) = delete;
    HostEvaluator& operator=(const HostEvaluator&) = delete;

    void run(const Request& request, const HostBatch& batch) const;
    /// For a statement, whose batch starts at that row of its run.
    void run(const Request& request, const HostBatch& batch, const Bindings& bindings,
             std::uint64_t position, ReportCollector& reports) const;

private:
    void for_each_block(const Request& request, const HostBatch& batch, const Bindings& bindings,
                        std::uint64_t position,
                        const std::function<void(const Block&, Chunk)>& sink) const;

    std::vector<std::unique_ptr<Finder>> finders_;
};

} // namespace texeldb::detail
