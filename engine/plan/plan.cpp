#include "plan/plan.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "plan/signer.hpp"

#include <algorithm>

namespace texeldb {
namespace {

constexpr detail::EnumWords<Reduction, 4> reduction_words{"reduction",
                                                          {"sum", "mean", "min", "max"}};

constexpr detail::EnumWords<Direction, 3> direction_words{"direction",
                                                          {"backward", "forward", "nearest"}};

/// For a node, or a constant one.
void for_each_reference(auto& node, const auto& action) {
    const auto visit_members = [&](auto& op) {
        if constexpr (requires { op.arguments; }) {
            std::ranges::for_each(op.arguments, action);
        } else if constexpr (requires { op.match; }) {
            action(op.match);
        } else if constexpr (requires { op.sample; }) {
            action(op.sample);
        } else if constexpr (requires { op.argument; }) {
            action(op.argument);
        } else if constexpr (requires { op.condition; }) {
            action(op.condition);
        }
    };
    std::visit(visit_members, node.operation);
    auto* const match = std::get_if<detail::Match>(&node.operation);
    if (match != nullptr && match->lean) {
        action(*match->lean);
    }
}

bool computes_in_fp64(const detail::Operation& operation) {
    using detail::Operator;
    const Type from = operation.operands[0];
    if (operation.op == Operator::cast) {
        const bool has_fp64 = from == Type::float64 || operation.type == Type::float64;
        return has_fp64 && is_float(from) != is_float(operation.type);
    }
    return from == Type::float64 && operation.op <= Operator::function &&
           operation.op != Operator::negate;
}

} // namespace

std::string to_string(Reduction reduction) { return reduction_words.word(reduction); }
Reduction parse_reduction(std::string_view text) { return reduction_words.parse(text); }
std::string to_string(Direction direction) { return direction_words.word(direction); }
Direction parse_direction(std::string_view text) { return direction_words.parse(text); }

namespace detail {

std::vector<NodeId*> Node::references() {
    std::vector<NodeId*> places;
    for_each_reference(*this, [&](NodeId& id) { places.push_back(&id); });
    return places;
}

std::vector<NodeId> Node::arguments() const {
    std::vector<NodeId> ids;
    for_each_reference(*this, [&](NodeId id) { ids.push_back(id); });
    return ids;
}

std::string Node::signature() const {
    Signer signer;
    signer.add(operation.index(), type, arguments());
    std::visit(Overloaded{[&](const Input& op) { signer.add(op.number); },
                          [&](const Match& op) {
                              signer.add(op.table, op.by_row, op.direction, op.exact);
                          },
                          [&](const Cell& op) { signer.add(op.column); },
                          [&](const Sample& op) { signer.add(op.table); },
                          [&](const Channel& op) { signer.add(op.column, op.along); },
                          [&](const Inversion& op) { signer.add(op.table, op.inverse); },
                          [&](const Coordinate& op) { signer.add(op.table, op.axis); },
                          [&](const Constant& op) { signer.add(op.value.bits, op.value.null); },
                          [&](const Placeholder& op) { signer.add(op.number); },
                          [&](const Compute& op) { signer.add(op.op, op.detail, op.check); },
                          [&](const Tally& op) { signer.add(op.join); }, [](const auto&) {}},
               operation);
    return signer.text;
}

bool GroupSink::needs_exact_count(std::size_t measure) const {
    return std::ranges::any_of(aggregates, [&](const Aggregate& one) {
        return (one.function == Aggregate::Function::count && one.measure == measure) ||
               (one.function == Aggregate::Function::avg && one.count == measure);
    });
}

NodeId Plan::add_input(InputType input) {
    inputs.push_back(input);
    return add({Input{inputs.size() - 1}, input.type});
}

void Plan::add_output(std::string name, NodeId node, ColumnType type, NodeId null_with) {
    outputs.push_back({std::move(name), node, type, find_or_add(masks, null_with)});
}

std::vector<std::size_t> Plan::row_bytes() const {
    std::vector<std::size_t> bytes(outputs.size() + masks.size(), 1);
    std::ranges::transform(outputs, bytes.begin(),
                           [](const Output& out) { return out.type.bytes(); });
    return bytes;
}

std::size_t Plan::table_of(NodeId node) const {
    return std::visit(
        [](const auto& operation) -> std::size_t {
            if constexpr (requires { operation.table; }) {
                return operation.table;
            } else {
                throw std::logic_error("this plan node reads no table");
            }
        },
        nodes[node].operation);
}

std::vector<NodeId> Plan::results() const {
    std::vector<NodeId> ids;
    const auto add_each = [&](const auto& parts) {
        std::ranges::for_each(parts, [&](const auto& part) { ids.push_back(part.node); });
    };
    add_each(outputs);
    if (bags && bags->weight) {
        ids.push_back(*bags->weight);
    }
    if (groups) {
        add_each(groups->keys);
        add_each(groups->measures);
    }
    return ids;
}

std::vector<NodeId> Plan::fault_sources() const {
    std::vector<NodeId> ids;
    for (NodeId id = 0; id < nodes.size(); ++id) {
        if (nodes[id].as<Filter>() != nullptr) {
            ids.push_back(id);
        }
    }
    std::ranges::copy(results(), std::back_inserter(ids));
    if (!statement) {
        ids.push_back(masks[0]);
    }
    return ids;
}

std::vector<bool> Plan::live_nodes() const {
    std::vector<bool> live(nodes.size());
    const auto need = [&](NodeId id) { live[id] = true; };
    std::ranges::for_each(results(), need);
    std::ranges::for_each(masks, need);
    for (NodeId id = nodes.size(); id-- > 0;) {
        const Node& node = nodes[id];
        if (live[id] || node.as<Filter>() != nullptr ||
            (node.as<Tally>() != nullptr && reporting.tallies())) {
            need(id);
            std::ranges::for_each(node.arguments(), need);
        }
    }
    return live;
}

Plan Plan::with_outputs(std::size_t begin, std::size_t end) const {
    Plan part = *this;
    part.outputs.clear();
    part.masks.resize(!statement || masks_dropped_rows() ? 1 : 0);
    if (begin != 0) {
        part.reporting.counts_misses = part.reporting.refuses_misses = false;
    }
    for (const Output& output : std::span(outputs).subspan(begin, end - begin)) {
        if (output.mask == Output::no_mask) {
            part.outputs.push_back(output);
        } else {
            part.add_output(output.name, output.node, output.type, masks[output.mask]);
        }
    }
    return part;
}

std::string Plan::signature() const {
    Signer signer;
    signer.add(inputs.size(), nodes.size(), outputs.size(), masks, reporting.checks,
               reporting.counts_misses, reporting.refuses_misses);
    for (const InputType& input : inputs) {
        signer.add(input.type, input.nullable, input.step);
    }
    for (const Node& node : nodes) {
        signer.text += node.signature();
    }
    for (const Output& output : outputs) {
        signer.add(output.node, output.type, output.mask);
    }
    if (bags) {
        signer.add(bags->reduction, bags->offsets, bags->weight);
    }
    if (statement) {
        signer.add(statement->kept, statement->placeholders,
                   transformed(statement->lists, [](const auto& list) { return list->size(); }));
    }
    if (groups) {
        signer.add(groups->keys.size(), groups->measures.size(), groups->wide_sums,
                   groups->most_numbered_bytes);
        for (const GroupSink::Key& key : groups->keys) {
            signer.add(key.node, key.nullable, key.least, key.span);
        }
        for (const GroupSink::Measure& measure : groups->measures) {
            signer.add(measure.kind, measure.node, measure.nullable);
        }
        for (const GroupSink::Aggregate& aggregate : groups->aggregates) {
            signer.add(aggregate.function, aggregate.measure, aggregate.count);
        }
    }
    return signer.text;
}

bool Coordinate::is_needed(const TableData& grid, std::size_t axis, Type given) {
    const bool is_knot = given == grid.real_type() && grid.lattice.axes[axis].origin == 0;
    return !is_knot && given != Type::float64;
}

std::vector<CoordinateForm> Plan::coordinate_forms(const TableData& grid,
                                                   std::span<const NodeId> arguments) const {
    return transformed(arguments.last(grid.definition.axes.size()), [&](NodeId id) {
        const auto* const converted = nodes[id].as<Coordinate>();
        if (converted != nullptr && nodes[converted->argument].type == Type::float32) {
            return CoordinateForm::widened_float32;
        }
        return nodes[id].type == grid.real_type() ? CoordinateForm::knot : CoordinateForm::float64;
    });
}

bool Plan::uses(Operator op) const {
    return std::ranges::any_of(nodes, [&](const Node& node) {
        return node.as<Compute>() != nullptr && node.as<Compute>()->op == op;
    });
}

bool Plan::needs_fp64() const {
    if (bags && (bags->reduction == Reduction::sum || bags->reduction == Reduction::mean)) {
        return std::ranges::any_of(
            outputs, [](const Output& output) { return output.type.element == Type::float64; });
    }
    return std::ranges::any_of(nodes, [&](const Node& node) {
        if (node.as<Compute>() != nullptr) {
            return computes_in_fp64(operation_of(node));
        }
        const auto is_float64 = [&](NodeId id) { return nodes[id].type == Type::float64; };
        if (const auto* const match = node.as<Match>()) {
            return match->is_directed() && is_float64(match->arguments.back());
        }
        const bool reads_grid = node.as<Sample>() != nullptr || node.as<Inversion>() != nullptr;
        return reads_grid &&
               (node.type == Type::float64 || std::ranges::any_of(node.arguments(), is_float64));
    });
}

bool Plan::rounds_floats() const {
    if (bags && (bags->reduction == Reduction::sum || bags->reduction == Reduction::mean)) {
        return std::ranges::any_of(outputs,
                                   [](const Output& out) { return is_float(out.type.element); });
    }
    return std::ranges::any_of(nodes, [&](const Node& node) {
        if (const auto* const match = node.as<Match>()) {
            return match->is_directed() && is_float(nodes[match->arguments.back()].type.element);
        }
        const auto* const compute = node.as<Compute>();
        const bool computes = compute != nullptr &&
                              (compute->op <= Operator::function || compute->op == Operator::cast);
        return (computes && is_float(node.type.element)) || node.as<Sample>() != nullptr ||
               node.as<Inversion>() != nullptr;
    });
}

Operation Plan::operation_of(const Node& node) const {
    const auto& compute = std::get<Compute>(node.operation);
    const NodeId second = compute.arguments[compute.arguments.size() > 1 ? 1 : 0];
    return {compute.op,
            node.type.element,
            {nodes[compute.arguments[0]].type.element, nodes[second].type.element},
            compute.detail,
            static_cast<std::uint16_t>(compute.check ? *compute.check + 1 : 0)};
}

} // namespace detail
} // namespace texeldb
