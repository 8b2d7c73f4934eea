#include "oracle/block.hpp"

#include "column/identifiers.hpp"

#include <algorithm>

namespace texeldb::detail::oracle {

Block::Block(const Shared& shared, ChunkInputs inputs, std::uint64_t position, std::size_t size)
    : finders_(shared.finders), plan_(shared.plan), bindings_(shared.bindings),
      inputs_(std::move(inputs)), position_(position), size_(size), faults_(plan_.nodes.size()) {
    for (const Node& node : plan_.nodes) {
        if (!shared.live[values_.size()]) {
            values_.emplace_back();
            continue;
        }
        if (plan_.reporting.checks != 0 && node.as<Compute>() == nullptr) {
            inherit_faults(node);
        }
        values_.push_back(
            std::visit([&](const auto& op) { return evaluate(op, node.type); }, node.operation));
    }
}

void Block::inherit_faults(const Node& node) {
    std::vector<std::uint16_t>& own = faults_[values_.size()];
    for (const NodeId argument : node.arguments()) {
        const std::vector<std::uint16_t>& inherited = faults_[argument];
        own.resize(std::max(own.size(), inherited.size()));
        for (std::size_t i = 0; i < inherited.size(); ++i) {
            own[i] = own[i] != 0 ? own[i] : inherited[i];
        }
    }
}

template <class Answer>
ColumnView Block::fill_data(ColumnType type, const Answer& answer) {
    const std::size_t width = type.bytes();
    std::vector<std::uint16_t>& faults = faults_[values_.size()];
    return fill(type, [&](std::size_t i, std::byte* out) {
        const Datum value = answer(i);
        std::memcpy(out, &value.bits, width);
        if (value.fault != 0) {
            faults.resize(size_);
            faults[i] = value.fault;
        }
        return !value.null;
    });
}

Datum Block::datum(NodeId node, std::size_t i) const {
    Datum value = datum_at(values_[node], i);
    value.fault = fault(node, i);
    return value;
}

/// For the operators that need more than their argument's value.
Datum Block::look_beyond(const Operation& operation, NodeId argument, std::size_t i) const {
    const ColumnView& column = values_[argument];
    if (column.is_null(i)) {
        return {0, true, fault(argument, i)};
    }
    if (operation.op == Operator::element) {
        const std::size_t length = column.type().length;
        return datum_at({operation.type, column.data(), size_ * length},
                        i * length + operation.detail);
    }
    if (operation.op == Operator::half) {
        return {half_at(column, i, operation.detail)};
    }
    const Datum value = datum_at(column, i);
    if (operation.op == Operator::among) {
        return {std::ranges::binary_search(*plan_.statement->lists[operation.detail],
                                           order_key(operation.operands[0], value))};
    }
    if (operation.op == Operator::rank) {
        return {bindings_->ranks.at(value.bits)};
    }
    if (operation.op == Operator::address) {
        const std::uint64_t address = bindings_->addresses.at(value.bits);
        return address != Bindings::no_address ? Datum{address} : Datum{0, true, operation.fault};
    }
    return value.bits < bindings_->string_count ? value : Datum{0, true, operation.fault};
}

ColumnView Block::evaluate(const Input& input, ColumnType /*type*/) {
    return inputs_.views[input.number];
}

ColumnView Block::evaluate(const Coordinate& coordinate, ColumnType type) {
    const Axis& axis = finders_[coordinate.table]->table().definition.axes[coordinate.axis];
    const ColumnView given = values_[coordinate.argument];
    return fill_data(type, [&](std::size_t i) {
        return given.is_null(i) ? null_datum
                                : real_datum(type.element, coordinate_on(axis, given, i));
    });
}

ColumnView Block::evaluate(const Constant& constant, ColumnType type) {
    return fill_data(type, [&](std::size_t) { return constant.value; });
}

ColumnView Block::evaluate(const Placeholder& placeholder, ColumnType type) {
    return evaluate(Constant{bindings_->parameters[placeholder.number]}, type);
}

ColumnView Block::evaluate(const Position& /*position*/, ColumnType type) {
    return fill_data(type, [&](std::size_t i) { return Datum{position_ + i}; });
}

ColumnView Block::evaluate(const Compute& compute, ColumnType type) {
    const Operation operation = plan_.operation_of(plan_.nodes[values_.size()]);
    return fill_data(type, [&](std::size_t i) {
        if (!needs_only_arguments(compute.op)) {
            return look_beyond(operation, compute.arguments[0], i);
        }
        std::array<Datum, 3> arguments;
        std::ranges::transform(compute.arguments, arguments.begin(),
                               [&](NodeId id) { return datum(id, i); });
        return operation.apply(std::span(arguments).first(compute.arguments.size()));
    });
}

ColumnView Block::evaluate(const Filter& filter, ColumnType type) {
    last_filter_ = fill(type, [&](std::size_t i, std::byte*) {
        const Datum condition = datum(filter.condition, i);
        return condition.is_true() || condition.fault != 0;
    });
    return last_filter_;
}

/// Null for a row that did not reach the join, and true for a miss.
ColumnView Block::evaluate(const Tally& tally, ColumnType type) {
    return fill_data(type, [&](std::size_t i) { return Datum{values_[tally.match].is_null(i)}; });
}

} // namespace texeldb::detail::oracle
