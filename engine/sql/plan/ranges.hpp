#pragma once

#include "plan/plan.hpp"

namespace texeldb::detail::sql {

/// Bounds on an integer, a boolean, a time or a code. Beyond 2^53 they are rounded outwards.
struct Range {
    double least = 0;
    double greatest = 0;

    static Range of(Type type);
    [[nodiscard]] bool fits(Type type) const;
    [[nodiscard]] bool holds(double value) const { return least <= value && value <= greatest; }
    [[nodiscard]] bool is_exact() const { return least > -0x1p53 && greatest < 0x1p53; }
};

/// Works out the ranges of a growing plan's nodes, as they are asked for. They spare a kernel most
/// overflow checks, and let it number its groups instead of hashing them.
class Ranges {
public:
    Ranges(const Plan& plan, const std::vector<Table>& tables) : plan_(plan), tables_(tables) {}

    Range of(NodeId node);
    /// Of a `Compute` node, which need not be in the plan yet, if nothing overflowed.
    Range unchecked(const Node& node);

private:
    Range measure(const Node& node);

    const Plan& plan_;
    const std::vector<Table>& tables_;
    std::vector<std::optional<Range>> known_;
};

} // namespace texeldb::detail::sql
