#pragma once

#include "codegen/kernel.hpp"
#include "codegen/look_ahead.hpp"
#include "codegen/operations.hpp"

namespace texeldb::detail {

/// Writes the part of a batch kernel that evaluates a plan's nodes for one input: the function
/// `texeldb_answer_for`, and the accessors that it calls. A sink then writes the kernel around it.
///
/// The answer has a member `vN` and a flag `vN_null` for each node N that the sink needs.
/// Vectors are raw, as `RowShape` says. A statement's also has the `fault` that reached the result,
/// and a bit for each join that was `reached` and `missed`.
class AnswerWriter {
public:
    static constexpr std::string_view last_of_batch = "first + count - 1";

    AnswerWriter(SourceWriter& out, const Plan& plan, const std::vector<TableLayout>& layouts,
                 const LaunchShape& shape)
        : out_(out), plan_(plan), layouts_(layouts), shape_(shape), live_(plan.live_nodes()),
          stages_(shape.looks_ahead ? plan_look_ahead(plan, layouts)
                                    : std::vector<LookAheadStage>()),
          values_(plan.nodes.size()), operations_(out, plan, values_) {}

    void write_function();
    /// Opens the kernel, with these parameters after the usual ones.
    void open_kernel(const std::vector<std::string>& more_parameters);
    /// Declares `answerN`, the `texeldb_answer` for input `index`. Several are never an array,
    /// which Mesa 22 miscompiles.
    void declare(std::size_t number, std::string_view index);
    /// Prefetches for some inputs after `index`, but none after `last`. Without that, the caller
    /// vouches for `LookAheadStage::reach` more inputs.
    void look_ahead(std::string_view index, std::optional<std::string_view> last = last_of_batch);

private:
    using Value = NodeValue;

    [[nodiscard]] std::vector<std::string> input_parameters(std::string_view qualifier) const;
    [[nodiscard]] std::vector<NodeId> exchanges() const;

    [[nodiscard]] std::string arguments(std::span<const NodeId> nodes,
                                        const TableData& table) const;
    [[nodiscard]] std::string none_null(std::span<const NodeId> nodes) const;
    [[nodiscard]] Value real_value(NodeId id, const std::string& number, const std::string& null);
    void write_accessors(NodeId id);
    void write_struct(const std::set<NodeId>& valued, const std::set<NodeId>& flagged);
    void write_node(NodeId id);
    void write_fault();
    void write_prefetches(const LookAheadStage& stage, NodeId id);
    void write_stage(std::size_t number);

    Value evaluate(NodeId id, const Input& input);
    Value evaluate(NodeId id, const Match& match);
    Value evaluate(NodeId id, const Cell& cell);
    Value evaluate(NodeId id, const Sample& sample);
    Value evaluate(NodeId id, const Channel& channel);
    Value evaluate(NodeId id, const Inversion& inversion);
    Value evaluate(NodeId id, const Coordinate& coordinate);
    Value evaluate(NodeId id, const Filter& filter);
    Value evaluate(NodeId id, const Tally& tally);
    template <class Other>
    Value evaluate(NodeId id, const Other& operation) {
        return operations_.write(id, operation);
    }

    SourceWriter& out_;
    const Plan& plan_;
    const std::vector<TableLayout>& layouts_;
    const LaunchShape& shape_;
    std::vector<bool> live_;
    std::vector<LookAheadStage> stages_;
    std::vector<Value> values_;
    OperationWriter operations_;
};

/// The sinks.
void write_group_sink(SourceWriter& out, AnswerWriter& answers, const Plan& plan,
                      const LaunchShape& shape);
void write_row_sink(SourceWriter& out, AnswerWriter& answers, const Plan& plan,
                    const LaunchShape& shape);
void write_bag_sink(SourceWriter& out, AnswerWriter& answers, const Plan& plan,
                    const LaunchShape& shape);

/// The most local memory that a bag sink takes for each work-item.
inline constexpr std::size_t bag_local_bytes = 144;

/// How many slots a group sink tries for a key. In a table a quarter full, all are taken once in
/// 2^48 keys.
inline constexpr std::size_t hash_tries = 24;

} // namespace texeldb::detail
