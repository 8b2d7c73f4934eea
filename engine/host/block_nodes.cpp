// How a block evaluates each kind of node.

#include "column/identifiers.hpp"
#include "host/block.hpp"
#include "host/operators.hpp"

#include <algorithm>

namespace texeldb::detail {

std::uint32_t* Block::places_of(NodeId match) const {
    return reinterpret_cast<std::uint32_t*>(columns_[schedule_.columns[match].places].room.values);
}

Datum Block::datum(NodeId node, std::size_t row) const {
    Datum value = datum_at((*this)[node], row);
    value.fault = columns_[node].faults.empty() ? 0 : columns_[node].faults[row];
    return value;
}

/// For what has no loop of its own.
template <class Answer>
void Block::fill_one_by_one(NodeId id, const Answer& answer) {
    Column& column = columns_[id];
    const std::size_t bytes = schedule_.columns[id].row_bytes;
    for (std::size_t i = 0; i < size_; ++i) {
        const Datum value = answer(i);
        std::memcpy(column.room.values + i * bytes, &value.bits, bytes);
        column.room.nulls[i] = value.null ? 1 : 0;
        if (value.fault != 0) {
            column.faults.resize(size_);
            column.faults[i] = value.fault;
        }
    }
    close(id);
}

/// A NaN becomes a null.
void Block::close_reals(NodeId id) {
    const Room room = open(id);
    const auto mark = [room, count = size_]<class Real>(Real) {
        for (std::size_t i = 0; i < count; ++i) {
            room.nulls[i] |= std::isnan(load<Real>(room.values, i)) ? 1 : 0;
        }
    };
    plan_.nodes[id].type == Type::float32 ? mark(float{}) : mark(double{});
    close(id);
}

void Block::evaluate(NodeId id, const Input& input) {
    const ColumnView given =
        rows_.inputs[input.number].slice(rows_.first, rows_.first + rows_.size);
    Column& column = columns_[id];
    column.values = static_cast<const std::byte*>(given.data());
    column.nulls = given.nulls();
    if (size_ != rows_.size) {
        const std::span rows = std::span(origins_).first(size_);
        gather_rows(column.values, rows, given.type().bytes(), column.room.values);
        column.values = column.room.values;
        if (column.nulls != nullptr) {
            gather_rows(column.nulls, rows, 1, column.room.nulls);
            column.nulls = column.room.nulls;
        }
    }
    if (is_128_bit(given.type().element)) { // No cast will clear what lies under its nulls.
        std::memmove(column.room.values, column.values, size_ * given.type().bytes());
        for (std::size_t i = 0; i < size_; ++i) {
            column.room.nulls[i] = column.nulls != nullptr && column.nulls[i] != 0 ? 1 : 0;
        }
        close(id);
    }
}

void Block::evaluate(NodeId id, const Match& match) {
    const HostRows& rows = *schedule_.columns[id].table->rows;
    const Arguments arguments = arguments_of(id).first(match.arguments.size());
    const Room room = open(id);
    std::uint32_t* const places = places_of(id);
    if (match.by_row) {
        rows.find_by_number(arguments[0], places, room.nulls);
    } else {
        const void* const leans = match.lean ? columns_[*match.lean].values : nullptr;
        rows.find(match, arguments, static_cast<const std::int8_t*>(leans), places, room.nulls);
    }
    if (const std::size_t apart = schedule_.columns[id].places; apart != id) {
        columns_[apart].values = columns_[apart].room.values;
        if (match.by_row) {
            scratch_.resize(size_);
            widen_integers(arguments[0], scratch_.data());
            std::copy_n(scratch_.begin(), size_, reinterpret_cast<std::uint32_t*>(room.values));
        } else {
            rows.read_row_numbers({places, size_}, room.values);
        }
    }
    close(id);
}

void Block::evaluate(NodeId id, const Cell& cell) {
    schedule_.columns[cell.match].table->rows->read(cell.column, {places_of(cell.match), size_},
                                                    open(id));
    close(id);
}

void Block::evaluate(NodeId id, const Sample& /*sample*/) {
    const Schedule::Column& planned = schedule_.columns[id];
    wanted_.clear();
    for (const NodeId node : planned.channels) {
        const Channel& channel = *plan_.nodes[node].as<Channel>();
        wanted_.push_back({channel.column, channel.along, columns_[node].room.values});
        columns_[node].values = columns_[node].room.values;
        columns_[node].nulls = nullptr;
        columns_[node].faults.clear();
    }
    const Room room = open(id);
    planned.table->grid->sample({arguments_of(id), planned.forms}, wanted_, room.nulls);
    close(id);
}

void Block::evaluate(NodeId id, const Channel& /*channel*/) { close_reals(id); }

void Block::evaluate(NodeId id, const Inversion& inversion) {
    const Schedule::Column& planned = schedule_.columns[id];
    planned.table->grid->invert({arguments_of(id), planned.forms}, inversion.inverse,
                                columns_[id].room.values);
    close_reals(id);
}

void Block::evaluate(NodeId id, const Coordinate& coordinate) {
    const TableData& grid = schedule_.columns[id].table->texels->layout().data();
    const ColumnView given = (*this)[coordinate.argument];
    const Room room = open(id);
    for (std::size_t i = 0; i < size_; ++i) {
        store(room.values, i,
              given.is_null(i) ? 0
                               : coordinate_on(grid.definition.axes[coordinate.axis], given, i));
    }
    close(id);
}

/// Once, for every block to come.
void Block::evaluate(NodeId id, const Constant& constant) {
    if (columns_[id].values == nullptr) {
        const std::size_t size = std::exchange(size_, capacity_);
        fill_one_by_one(id, [&](std::size_t) { return constant.value; });
        size_ = size;
    }
}

void Block::evaluate(NodeId id, const Placeholder& placeholder) {
    evaluate(id, Constant{bindings_->parameters[placeholder.number]});
}

void Block::evaluate(NodeId id, const Position& /*position*/) {
    const Room room = open(id);
    visit_width(schedule_.columns[id].row_bytes, [&]<class T>(T) {
        for (std::size_t i = 0; i < size_; ++i) {
            store(room.values, i, static_cast<T>(rows_.position + origin(i)));
        }
    });
    close(id);
}

/// For the operators that need more than their argument's value.
Datum Block::look_beyond(const Operation& operation, NodeId argument, std::size_t row) const {
    const ColumnView column = (*this)[argument];
    if (column.is_null(row)) {
        return {0, true,
                columns_[argument].faults.empty() ? std::uint16_t{0}
                                                  : columns_[argument].faults[row]};
    }
    if (operation.op == Operator::element) {
        const std::size_t length = column.type().length;
        return datum_at({operation.type, column.data(), size_ * length},
                        row * length + operation.detail);
    }
    const Datum value = datum_at(column, row);
    if (operation.op == Operator::among) {
        return {std::ranges::binary_search(*plan_.statement->lists[operation.detail],
                                           order_key(operation.operands[0], value))};
    }
    if (operation.op == Operator::address) {
        const std::uint64_t address = bindings_->addresses.at(value.bits);
        return address != Bindings::no_address ? Datum{address} : Datum{0, true, operation.fault};
    }
    return value.bits < bindings_->string_count ? value : Datum{0, true, operation.fault};
}

/// A string's place in the alphabetical order of all strings.
void Block::rank(NodeId id, const ColumnView& codes) {
    const Room room = open(id);
    for (std::size_t i = 0; i < size_; ++i) {
        const auto code = load<std::uint32_t>(codes.data(), i);
        store(room.values, i, room.nulls[i] != 0 ? 0U : bindings_->ranks.at(code));
    }
    close(id);
}

void Block::halve(NodeId id, const ColumnView& wholes, std::size_t half) {
    const Room room = open(id);
    for (std::size_t i = 0; i < size_; ++i) {
        store(room.values, i, half_at(wholes, i, half));
    }
    close(id);
}

void Block::evaluate(NodeId id, const Compute& compute) {
    if (compute.op == Operator::half) {
        halve(id, (*this)[compute.arguments[0]], compute.detail);
        return;
    }
    if (compute.op == Operator::rank) {
        rank(id, (*this)[compute.arguments[0]]);
        return;
    }
    const Operation operation = plan_.operation_of(plan_.nodes[id]);
    if (columns_[id].faults.empty() &&
        apply_to_all(operation, arguments_of(id), open(id), scratch_)) {
        close(id);
        return;
    }
    columns_[id].faults.clear(); // An operator such as `coalesce` may not need what has failed.
    fill_one_by_one(id, [&](std::size_t row) {
        if (!needs_only_arguments(compute.op)) {
            return look_beyond(operation, compute.arguments[0], row);
        }
        std::array<Datum, 3> arguments;
        std::ranges::transform(compute.arguments, arguments.begin(),
                               [&](NodeId argument) { return datum(argument, row); });
        return operation.apply(std::span(arguments).first(compute.arguments.size()));
    });
}

void Block::evaluate(NodeId id, const Filter& filter) {
    if (!schedule_.drops_rows) {
        return;
    }
    const ColumnView condition = (*this)[filter.condition];
    const std::vector<std::uint16_t>& faults = columns_[filter.condition].faults;
    const bool is_plain = condition.nulls() == nullptr;
    const auto* const truths = static_cast<const std::uint8_t*>(condition.data());
    if (is_plain && std::memchr(truths, 0, size_) == nullptr) {
        return;
    }
    kept_.resize(size_);
    std::uint32_t* next = kept_.data();
    for (std::uint32_t i = 0; i < condition.size(); ++i) {
        *next = i;
        next +=
            is_plain || !condition.is_null(i) ? truths[i] != 0 : !faults.empty() && faults[i] != 0;
    }
    keep(id, {kept_.data(), next});
}

void Block::evaluate(NodeId /*id*/, const Tally& tally) {
    const ColumnView match = (*this)[tally.match];
    report_->joins[tally.join].rows += size_;
    for (std::size_t i = 0; match.nulls() != nullptr && i < size_; ++i) {
        const std::uint64_t row = rows_.position + origin(i);
        report_->joins[tally.join].misses += match.is_null(i) ? 1 : 0;
        if (plan_.reporting.refuses_misses && match.is_null(i) &&
            (!report_->fault || row < report_->fault->row)) {
            report_->fault = {row, plan_.reporting.checks + tally.join};
        }
    }
}

} // namespace texeldb::detail
