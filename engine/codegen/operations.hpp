#pragma once

#include "accessors/source.hpp"
#include "layout/layout.hpp"
#include "plan/plan.hpp"

namespace texeldb::detail {

/// A node as expressions in a kernel.
struct NodeValue {
    std::string value{}; ///< Of its `raw_field_type`.
    std::string null{};
    std::string fault{}; ///< As `Datum::fault`; empty if it can have none.
};

/// Writes the nodes that compute. Each declares what it needs, named after its number.
///
/// None of those variables is `const`. Clang tries to fold each use of one, down through all the
/// others that it is made from, and forgets its failures: a chain of n would take 2^n steps.
class OperationWriter {
public:
    OperationWriter(SourceWriter& out, const Plan& plan, const std::vector<NodeValue>& values)
        : out_(out), plan_(plan), values_(values) {}

    /// What must come before the function.
    void write_helpers();

    NodeValue write(NodeId id, const Constant& constant);
    NodeValue write(NodeId id, const Placeholder& placeholder);
    NodeValue write(NodeId id, const Position& position);
    NodeValue write(NodeId id, const Compute& compute);
    NodeValue write(NodeId id, const Coordinate& coordinate, const TableData& grid);

    /// The first fault among the nodes; empty if they can have none.
    std::string first_fault(const std::string& name, std::span<const NodeId> nodes);

private:
    NodeValue declare(NodeId id, const std::string& bits, const std::string& null);
    NodeValue write_lazy(NodeId id, const Compute& compute);
    [[nodiscard]] std::string bits_of(NodeId id, const Operation& operation,
                                      std::span<const NodeId> nodes) const;
    /// The arguments that name one of the plan's lists: where it is, and its length.
    [[nodiscard]] std::string list(std::size_t number) const;

    SourceWriter& out_;
    const Plan& plan_;
    const std::vector<NodeValue>& values_;
};

/// Of the accessors that a node calls.
std::string prefix_of(NodeId id);

/// A u32x4 with that texel's worth of a vector node, whose value is `raw`.
std::string part_of(const Node& vector, const std::string& raw, const std::string& part);

/// As `order_key`: a u32 or a u64.
std::string order_key_of(Type type, const std::string& value);

} // namespace texeldb::detail
