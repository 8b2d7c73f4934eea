#pragma once

#include "plan/batch.hpp"
#include "plan/report.hpp"

namespace texeldb::detail {

class Finder;

/// Runs plans on the host, on all cores: the tests' reference, and the fallback without a device.
class HostEvaluator {
public:
    explicit HostEvaluator(const std::vector<Table>& tables);
    ~HostEvaluator();
    HostEvaluator(const HostEvaluator&) = delete;
    HostEvaluator& operator=(const HostEvaluator&) = delete;

    void run(const Plan& plan, const Batch& batch, ReportCollector& reports) const;

private:
    std::vector<std::unique_ptr<Finder>> finders_;
};

} // namespace texeldb::detail
