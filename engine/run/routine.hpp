#pragma once

#include "base/lazy.hpp"
#include "host/evaluator.hpp"

namespace texeldb::detail {

/// A plan that no longer changes, with what one of its runs can leave to the next. It serves one
/// executor, and any number of threads.
class Routine {
public:
    explicit Routine(Plan its_plan) : plan(std::move(its_plan)) {}
    Routine(const Routine&) = delete;
    Routine& operator=(const Routine&) = delete;

    const Plan plan;

    [[nodiscard]] const std::string& signature() const {
        return signature_.get([&] { return plan.signature(); });
    }
    [[nodiscard]] const Evaluator::Program& program(const Evaluator& host) const {
        return program_.get([&] { return host.prepare(plan); });
    }

private:
    Lazy<std::string> signature_;
    Lazy<Evaluator::Program> program_;
};

} // namespace texeldb::detail
