#pragma once

#include "host/evaluator.hpp"

namespace texeldb::detail::oracle {

class Finder;

/// Runs plans a row at a time, from the tables' columns alone, and interpolates in float64.
class PlainEvaluator final : public Evaluator {
public:
    explicit PlainEvaluator(const std::vector<Table>& tables);
    ~PlainEvaluator() override;
    PlainEvaluator(const PlainEvaluator&) = delete;
    PlainEvaluator& operator=(const PlainEvaluator&) = delete;

    [[nodiscard]] Program prepare(const Plan& plan) const override {
        return std::bind_front(&PlainEvaluator::run, this, std::cref(plan));
    }
    [[nodiscard]] std::unique_ptr<const Evaluator> updated(const std::vector<Table>& tables,
                                                           std::size_t /*number*/) const override {
        return std::make_unique<PlainEvaluator>(tables);
    }

private:
    void run(const Plan& plan, const Batch& batch, ReportCollector& reports) const;

    std::vector<std::unique_ptr<Finder>> finders_;
};

} // namespace texeldb::detail::oracle
