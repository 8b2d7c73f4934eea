// The nodes of a plan that read a table.

#include "oracle/block.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail::oracle {
namespace {

/// In a type that holds every 64-bit integer, and a half more.
long double time_at(const ColumnView& times, std::size_t row) {
    const Type type = times.type().element;
    const std::uint64_t bits = is_float(type) ? 0 : integer_at(times, row);
    return is_float(type)         ? times.number(row)
           : type == Type::uint64 ? static_cast<long double>(bits)
                                  : static_cast<std::int64_t>(bits);
}

/// `asked` is the query as the table's type would round it or, among integers, with a fraction.
std::uint32_t directed_row(const Match& match, const Finder& finder, std::uint32_t group,
                           Point point, long double asked) {
    const ColumnView times = finder.table().searched_column();
    const auto in_type = [&](long double x) -> long double {
        return times.type() == Type::float32   ? static_cast<float>(x)
               : times.type() == Type::float64 ? static_cast<double>(x)
                                               : x;
    };
    const std::optional<double> tolerance = finder.table().definition.tolerance;
    const auto [behind, ahead] = finder.intervals->neighbours(group, point, match.exact);
    const bool has_behind = match.direction != Direction::forward && behind != no_row &&
                            finder.intervals->reaches(behind, point);
    const bool has_ahead =
        match.direction != Direction::backward && ahead != no_row &&
        (!tolerance || time_at(times, ahead) <= in_type(asked + in_type(*tolerance)));
    if (has_behind && has_ahead) {
        return behind == ahead || in_type(asked - time_at(times, behind)) <=
                                      in_type(time_at(times, ahead) - asked)
                   ? behind
                   : ahead;
    }
    return has_behind ? behind : has_ahead ? ahead : no_row;
}

long double leaning(const ColumnView& values, std::size_t i, int lean) {
    if (values.type() == Type::float32) {
        const auto value = static_cast<float>(values.number(i));
        return lean == 2 ? std::nextafter(value, HUGE_VALF) : value;
    }
    if (values.type() == Type::float64) {
        return lean == 2 ? std::nextafter(values.number(i), HUGE_VAL) : values.number(i);
    }
    return time_at(values, i) + (lean == 0 ? 0 : lean == 1 ? 0.25L : 0.75L);
}

} // namespace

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
std::uint32_t Block::find_key(const Finder& finder, Arguments arguments, std::size_t i) const {
    if (any_null(arguments, i)) {
        return no_row;
    }
    std::array<std::uint64_t, limits::key_parts> key{};
    const std::size_t parts = finder.table().key_parts.size();
    for (std::size_t part = 0; part < parts; ++part) {
        key.at(part) =
            ordered_like(finder.table().key_parts[part].type().element, arguments[part], i);
    }
    return finder.keys ? finder.keys->find(std::span(key).first(parts)) : 0;
}

std::uint32_t Block::find_row(const Match& match, const Finder& finder, std::size_t i) const {
    const NodeId last = match.arguments.back();
    if (match.by_row) {
        const std::uint64_t row = ordered_like(Type::uint64, last, i);
        return !values_[last].is_null(i) && row < finder.table().rows()
                   ? static_cast<std::uint32_t>(row)
                   : no_row;
    }
    const std::uint32_t group = find_key(finder, match.arguments, i);
    if (group == no_row || !finder.intervals) {
        return group;
    }
    const TableData& table = finder.table();
    if (table.addresses) {
        const Uint128 address{integer_at(values_[match.arguments.rbegin()[1]], i),
                              integer_at(values_[last], i)};
        return finder.intervals->find(group, {table.addresses->code_of(address)});
    }
    const int lean = match.lean ? static_cast<int>(values_[*match.lean].number(i)) : 0;
    const Point point{ordered_like(table.searched_column().type().element, last, i),
                      lean > 0 ? Point::above : Point::at};
    if (std::isnan(values_[last].number(i))) {
        return no_row;
    }
    if (lean < 0) {
        return table.definition.tolerance ? no_row
                                          : finder.intervals->neighbours(group, {}, true)[1];
    }
    return match.is_directed()
               ? directed_row(match, finder, group, point, leaning(values_[last], i, lean))
               : finder.intervals->find(group, point);
}

std::vector<PlainGrid::Cell> Block::locate(const Finder& finder, Arguments arguments) const {
    const Arguments axes = arguments.subspan(finder.table().key_parts.size());
    const std::vector<CoordinateForm> forms = plan_.coordinate_forms(finder.table(), arguments);
    std::vector<PlainGrid::Cell> cells(size_);
    for (std::size_t i = 0; i < size_; ++i) {
        if (const std::uint32_t row = find_key(finder, arguments, i); row != no_row) {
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
    return fill(type, [&](std::size_t i, std::byte* out) {
        const std::uint32_t row = find_row(match, finder, i);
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
    const ColumnView sought = values_[inversion.arguments[table.key_parts.size() + axis]];
    const auto cells = locate(finder, inversion.arguments);
    return fill_reals(type, [&](std::size_t i) {
        return cells[i].curve.size() == 0
                   ? std::nan("")
                   : finder.grid->invert(cells[i], axis, column, sought.number(i));
    });
}

} // namespace texeldb::detail::oracle
