#pragma once

#include "plan/batch.hpp"
#include "plan/report.hpp"

namespace texeldb::detail {

/// Runs plans on the CPU, from arrays in host memory. Any number of threads may use it.
class Evaluator {
public:
    /// Its way to run one plan, which like the evaluator must outlive it.
    using Program = std::function<void(const Batch&, ReportCollector&)>;

    virtual ~Evaluator() = default;
    [[nodiscard]] virtual Program prepare(const Plan& plan) const = 0;
    /// One for tables that differ from its own only in the one with that number.
    [[nodiscard]] virtual std::unique_ptr<const Evaluator> updated(const std::vector<Table>& tables,
                                                                   std::size_t number) const = 0;
};

/// The evaluator of the product. It lays each table out when a plan first reads it, and works on
/// all cores, a block of rows at a time.
std::unique_ptr<const Evaluator> make_host_engine(const std::vector<Table>& tables);

} // namespace texeldb::detail
