#include "host/block.hpp"

#include "base/os.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {
namespace {

bool is_constant(const Plan& plan, std::size_t column) {
    return column < plan.nodes.size() && (plan.nodes[column].as<Constant>() != nullptr ||
                                          plan.nodes[column].as<Placeholder>() != nullptr);
}

void clear_nulls(std::byte* values, std::span<const std::uint8_t> nulls, std::size_t bytes) {
    if (bytes <= 8 && std::has_single_bit(bytes)) {
        visit_width(bytes, [=]<class T>(T) {
            for (std::size_t i = 0; i < nulls.size(); ++i) {
                store(values, i, static_cast<T>(load<T>(values, i) & (T{nulls[i]} - T{1})));
            }
        });
        return;
    }
    for (std::size_t i = 0; i < nulls.size(); ++i) {
        if (nulls[i] != 0) {
            std::memset(values + i * bytes, 0, bytes);
        }
    }
}

} // namespace

Block::Block(const Schedule& schedule, const Bindings* bindings, std::size_t capacity)
    : schedule_(schedule), plan_(schedule.plan), bindings_(bindings),
      capacity_(round_up(capacity, texel_bytes)),
      memory_(os::allocate(capacity_ * schedule.row_bytes)), columns_(schedule.columns.size()) {
    std::byte* next = memory_.get();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (const Schedule::Column& column = schedule.columns[i]; column.is_live) {
            columns_[i].room = {next + capacity_, reinterpret_cast<std::uint8_t*>(next)};
            next += capacity_ * (column.row_bytes + 1);
        }
    }
}

/// Places are read again, so they must stay aligned.
void Block::aim(NodeId node, std::byte* values) {
    if (!is_constant(plan_, node) && plan_.nodes[node].as<Match>() == nullptr) {
        columns_[node].room.values = values;
    }
}

ColumnView Block::operator[](NodeId node) const {
    return {plan_.nodes[node].type, columns_[node].values, size_, columns_[node].nulls};
}

void Block::evaluate(const Rows& rows, Report& report) {
    rows_ = rows;
    report_ = &report;
    size_ = rows.size;
    for (NodeId id = 0; id < plan_.nodes.size() && size_ != 0; ++id) {
        if (!schedule_.columns[id].is_live) {
            continue;
        }
        columns_[id].faults.clear();
        if (!schedule_.fault_sources.empty()) {
            inherit_faults(id);
        }
        std::visit([&](const auto& operation) { evaluate(id, operation); },
                   plan_.nodes[id].operation);
    }
    report_first_fault();
}

Arguments Block::arguments_of(NodeId id) {
    arguments_.clear();
    for (const NodeId argument : schedule_.columns[id].arguments) {
        arguments_.push_back((*this)[argument]);
    }
    return arguments_;
}

Room Block::open(NodeId id) {
    const Room room = columns_[id].room;
    const std::size_t count = size_;
    std::fill_n(room.nulls, count, 0);
    for (const NodeId argument : schedule_.columns[id].arguments) {
        const std::uint8_t* const nulls = columns_[argument].nulls;
        for (std::size_t i = 0; nulls != nullptr && i < count; ++i) {
            room.nulls[i] |= nulls[i] != 0 ? 1 : 0;
        }
    }
    return room;
}

void Block::close(NodeId id) {
    Column& column = columns_[id];
    const bool has_nulls = std::memchr(column.room.nulls, 1, size_) != nullptr;
    column.values = column.room.values;
    column.nulls = has_nulls ? column.room.nulls : nullptr;
    if (has_nulls) {
        clear_nulls(column.room.values, {column.nulls, size_}, schedule_.columns[id].row_bytes);
    }
}

void Block::inherit_faults(NodeId id) {
    std::vector<std::uint16_t>& own = columns_[id].faults;
    for (const NodeId argument : schedule_.columns[id].arguments) {
        const std::vector<std::uint16_t>& inherited = columns_[argument].faults;
        for (std::size_t i = 0; !inherited.empty() && i < size_; ++i) {
            own.resize(size_);
            own[i] = own[i] != 0 ? own[i] : inherited[i];
        }
    }
}

/// Closes up every column that has been written and is still to be read.
void Block::keep(NodeId filter, std::span<const std::uint32_t> kept) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const Schedule::Column& planned = schedule_.columns[i];
        if (!planned.is_live || planned.written_at > filter || planned.last_read_at <= filter ||
            is_constant(plan_, i)) {
            continue;
        }
        Column& column = columns_[i];
        if (column.values != nullptr) {
            gather_rows(column.values, kept, planned.row_bytes, column.room.values);
            column.values = column.room.values;
        }
        if (column.nulls != nullptr) {
            gather_rows(column.nulls, kept, 1, column.room.nulls);
            column.nulls = column.room.nulls;
        }
        if (!column.faults.empty()) {
            gather_rows(column.faults.data(), kept, sizeof(std::uint16_t), column.faults.data());
        }
    }
    if (size_ == rows_.size) {
        origins_.assign(kept.begin(), kept.end());
    } else {
        gather_rows(origins_.data(), kept, sizeof(std::uint32_t), origins_.data());
    }
    size_ = kept.size();
}

/// In one row, a check comes before a join's miss, and earlier sources before later ones.
void Block::report_first_fault() {
    std::optional<Fault>& first = report_->fault;
    for (const NodeId source : schedule_.fault_sources | std::views::reverse) {
        const std::vector<std::uint16_t>& faults = columns_[source].faults;
        for (std::size_t i = 0; !faults.empty() && i < size_; ++i) {
            const std::uint64_t row = rows_.position + origin(i);
            if (faults[i] != 0 && (!first || row <= first->row)) {
                first = {row, faults[i] - 1U};
            }
        }
    }
}

void Block::copy_values(NodeId node, std::byte* to) const {
    const std::byte* const values = columns_[node].values;
    const std::size_t bytes = schedule_.columns[node].row_bytes;
    if (size_ != rows_.size) {
        visit_size(bytes, [&](auto size) {
            for (std::size_t i = 0; i < size_; ++i) {
                std::memcpy(to + origins_[i] * size, values + i * size, size);
            }
        });
    } else if (values != to) {
        std::memcpy(to, values, size_ * bytes);
    }
}

void Block::copy_nulls(NodeId node, std::span<std::uint8_t> to) const {
    const ColumnView values = (*this)[node];
    const bool is_whole = size_ == rows_.size;
    std::ranges::fill(to, is_whole ? 0 : 1);
    for (std::size_t i = 0; (!is_whole || values.nulls() != nullptr) && i < size_; ++i) {
        to[origin(i)] = values.is_null(i) ? 1 : 0;
    }
}

} // namespace texeldb::detail
