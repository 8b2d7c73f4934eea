// The nodes of a plan that read a table.

#include "oracle/block.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail::oracle {

void Finder::prepare() {
    std::call_once(prepared_, [&] {
        if (!table().definition.key.empty()) {
            keys.emplace(table());
        }
        if (table().kind() == TableKind::range || table().kind() == TableKind::asof) {
            intervals.emplace(table(), keys);
        } else if (table().kind() == TableKind::grid) {
            grid.emplace(table());
        }
    });
}

template <class Answer>
ColumnView Block::fill_reals(ColumnType type, const Answer& answer) {
    return fill(type, [&](std::size_t i, std::byte* out) {
        const double value = answer(i);
        if (std::isnan(value)) {
            return false;
        }
        type == Type::float32 ? store(out, 0, static_cast<float>(value)) : store(out, 0, value);
        return true;
    });
}

Finder& Block::prepared(std::size_t table) const {
    finders_[table]->prepare();
    return *finders_[table];
}

bool Block::any_null(Arguments arguments, std::size_t i) const {
    return std::ranges::any_of(arguments, [&](NodeId id) { return values_[id].is_null(i); });
}

/// Ordered as the table's type, which may differ from the node's in sign.
std::uint64_t Block::ordered_like(Type type, NodeId node, std::size_t i) const {
    return integer_at(values_[node], i) ^ order_flip(type);
}

/// The row that stands for the query's key; 0 without a key.
std::uint32_t Block::find_key(const Finder& finder, const std::vector<Parameter>& parameters,
                              Arguments arguments, std::size_t i) const {
    if (any_null(arguments, i)) {
        return no_row;
    }
    std::array<std::uint64_t, limits::key_columns> key{};
    const std::size_t parts = finder.table().definition.key.size();
    for (std::size_t part = 0; part < parts; ++part) {
        key.at(part) = ordered_like(parameters[part].type, arguments[part], i);
    }
    return finder.keys ? finder.keys->find(std::span(key).first(parts)) : 0;
}

std::uint32_t Block::find_row(const Match& match, const Finder& finder,
                              const std::vector<Parameter>& parameters, std::size_t i) const {
    const NodeId last = match.arguments.back();
    if (match.by_row) {
        const std::uint64_t row = ordered_like(Type::uint64, last, i);
        return !values_[last].is_null(i) && row < finder.table().rows()
                   ? static_cast<std::uint32_t>(row)
                   : no_row;
    }
    const std::uint32_t group = find_key(finder, parameters, match.arguments, i);
    if (group == no_row || !finder.intervals) {
        return group;
    }
    const bool above = match.just_above && values_[*match.just_above].number(i) != 0;
    const Point point{ordered_like(parameters.back().type, last, i),
                      above ? Point::above : Point::at};
    return std::isnan(values_[last].number(i)) ? no_row : finder.intervals->find(group, point);
}

std::vector<PlainGrid::Cell> Block::locate(const Finder& finder, Arguments arguments) const {
    const std::vector<Parameter> parameters = finder.table().parameters();
    const Arguments axes = arguments.subspan(finder.table().definition.key.size());
    const std::vector<CoordinateForm> forms = plan_.coordinate_forms(finder.table(), arguments);
    std::vector<PlainGrid::Cell> cells(size_);
    for (std::size_t i = 0; i < size_; ++i) {
        if (const std::uint32_t row = find_key(finder, parameters, arguments, i); row != no_row) {
            PerAxis coordinates{};
            std::ranges::transform(axes, coordinates.begin(),
                                   [&](NodeId id) { return values_[id].number(i); });
            cells[i] = finder.grid->locate(row, coordinates, forms);
        }
    }
    return cells;
}

ColumnView Block::evaluate(const Match& match, ColumnType type) {
    const Finder& finder = match.by_row ? *finders_[match.table] : prepared(match.table);
    const std::vector<Parameter> parameters = finder.table().parameters();
    return fill(type, [&](std::size_t i, std::byte* out) {
        const std::uint32_t row = find_row(match, finder, parameters, i);
        store(out, 0, row == no_row ? 0 : row);
        return row != no_row;
    });
}

ColumnView Block::evaluate(const Cell& cell, ColumnType type) {
    const Column& column = finders_[plan_.table_of(cell.match)]->table().columns[cell.column];
    const ColumnView rows = values_[cell.match];
    const std::size_t width = type.bytes();
    return fill(type, [&](std::size_t i, std::byte* out) {
        const auto row = load<std::uint32_t>(rows.data(), i);
        if (rows.is_null(i) || column.is_null(row)) {
            return false;
        }
        std::memcpy(out, &column.bytes()[row * width], width);
        return true;
    });
}

ColumnView Block::evaluate(const Sample& sample, ColumnType type) {
    const Finder& finder = prepared(sample.table);
    const auto& cells = cells_[values_.size()] = locate(finder, sample.arguments);
    return fill(type, [&](std::size_t i, std::byte*) { return finder.grid->is_inside(cells[i]); });
}

ColumnView Block::evaluate(const Channel& channel, ColumnType type) {
    const PlainGrid& grid = *finders_[plan_.table_of(channel.sample)]->grid;
    const auto& cells = cells_[channel.sample];
    return fill_reals(type, [&](std::size_t i) {
        if (values_[channel.sample].is_null(i)) {
            return std::nan("");
        }
        const PlainSample sample = grid.sample(cells[i], channel.column);
        return channel.along ? sample.gradient.at(*channel.along) : sample.value;
    });
}

ColumnView Block::evaluate(const Inversion& inversion, ColumnType type) {
    const Finder& finder = prepared(inversion.table);
    const TableData& table = finder.table();
    const Inverse& inverse = table.definition.inverses[inversion.inverse];
    const std::size_t axis = table.axis_index(inverse.axis);
    const std::size_t column = table.column_index(inverse.channel);
    const ColumnView sought = values_[inversion.arguments[table.definition.key.size() + axis]];
    const auto cells = locate(finder, inversion.arguments);
    return fill_reals(type, [&](std::size_t i) {
        return cells[i].curve.size() == 0
                   ? std::nan("")
                   : finder.grid->invert(cells[i], axis, column, sought.number(i));
    });
}

} // namespace texeldb::detail::oracle
