#include "table/grid/node_rows.hpp"

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "column/splice.hpp"
#include "table/grid/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace texeldb::detail {
namespace {

/// Of coordinates that differ only by rounding, the one that stands for all: the shortest to write,
/// but at an end of the axis the outermost, so that each of them is inside.
double spelling_of_node(std::span<const double> alike, std::span<const double> all) {
    if (alike.front() == all.front() || alike.back() == all.back()) {
        return alike.front() == all.front() ? alike.front() : alike.back();
    }
    return std::ranges::min(alike, {}, [](double x) { return fmt::format("{}", x).size(); });
}

/// Makes one node of 0.3 and 0.1 + 0.2. In a grid of several axes, also of 0 and 0.1 + 0.2 - 0.3,
/// which a curve may well tell apart.
void merge_rounded_coordinates(std::vector<double>& coordinates, bool is_curve) {
    const std::vector<double> all = distinct(coordinates);
    double widest = 0;
    for (std::size_t i = 1; i < all.size(); ++i) {
        widest = std::max(widest, all[i] - all[i - 1]);
    }
    const auto is_like_previous = [&](std::size_t i) {
        const bool at_zero = !is_curve && all[i - 1] <= 0 && all[i] >= 0;
        const double beside =
            std::max(i > 1 ? -all[i - 2] : 0, i + 1 < all.size() ? all[i + 1] : 0);
        const double size = at_zero ? 16 * beside : std::abs(all[i]);
        // Large numbers in small steps, such as seconds since 1970, are nodes all the same.
        return all[i] - all[i - 1] <= std::min(0x1p-48 * size, 0x1p-26 * widest);
    };
    std::vector<double> merged = all;
    for (std::size_t begin = 0, end = 1; begin < all.size(); begin = end++) {
        while (end < all.size() && is_like_previous(end)) {
            ++end;
        }
        if (end - begin > 1) {
            std::ranges::fill(std::span(merged).subspan(begin, end - begin),
                              spelling_of_node(std::span(all).subspan(begin, end - begin), all));
        }
    }
    if (merged != all) {
        for (double& x : coordinates) {
            x = merged[static_cast<std::size_t>(std::ranges::lower_bound(all, x) - all.begin())];
        }
    }
}

/// Whether two rows of one node say the same.
bool have_same_values(const TableData& table, std::size_t row, std::size_t other) {
    return std::ranges::all_of(table.columns, [&](const Column& column) {
        const std::size_t width = column.type().bytes();
        return column.is_null(row) == column.is_null(other) &&
               std::ranges::equal(column.bytes().subspan(row * width, width),
                                  column.bytes().subspan(other * width, width));
    });
}

/// Puts one curve's rows in order, and tells its steps from the rows of an axis left unnamed.
class CurveArranger {
public:
    CurveArranger(const TableData& table, const RowNamer& name_row)
        : table_(table), axis_(table.definition.axes[0]), name_row_(name_row) {}

    /// Appends the rows, which come in input order. A curve that descends is left so.
    void append(std::span<const std::uint32_t> rows, std::vector<std::uint32_t>& order) const {
        const auto node_of_row = [&](std::uint32_t row) { return axis_.nodes[row]; };
        const auto coordinate = [&](std::size_t place) { return node_of_row(rows[place]); };
        std::vector places = numbers_below<std::size_t>(rows.size());
        std::ranges::stable_sort(places, {}, coordinate);
        std::vector<std::uint32_t> kept;
        std::size_t breakpoints = 0;
        bool all_repeat = true;
        for (std::size_t begin = 0, end = 1; begin < places.size(); begin = end++, ++breakpoints) {
            while (end < places.size() && coordinate(places[end]) == coordinate(places[begin])) {
                ++end;
            }
            all_repeat = all_repeat && end - begin > 1;
            append_breakpoint(rows, std::span(places).subspan(begin, end - begin), kept);
        }
        // The curves of a forgotten axis may well agree somewhere, as at 0.
        if (all_repeat && 2 * (kept.size() - breakpoints) > breakpoints) {
            const auto step = std::ranges::adjacent_find(kept, {}, node_of_row);
            refuse(step[0], step[1], "and every other breakpoint is repeated too");
        }
        std::vector<std::uint32_t> as_given = kept;
        std::ranges::sort(as_given);
        const bool descends = std::ranges::is_sorted(as_given, std::greater{}, node_of_row);
        std::ranges::copy(descends ? as_given : kept, std::back_inserter(order));
    }

private:
    void append_breakpoint(std::span<const std::uint32_t> rows, std::span<const std::size_t> places,
                           std::vector<std::uint32_t>& order) const {
        const std::uint32_t first = rows[places[0]];
        order.push_back(first);
        for (std::size_t i = 1; i < places.size(); ++i) {
            const std::uint32_t row = rows[places[i]];
            if (have_same_values(table_, row, first) ||
                have_same_values(table_, row, order.back())) {
                continue;
            }
            if (order.back() != first) {
                refuse(first, order.back(), fmt::format("and so has {}", name_row_(row)));
            }
            if (places[i] - places[0] != i) {
                refuse(first, row, "and other rows lie between them");
            }
            order.push_back(row);
        }
    }

    [[noreturn]] void refuse(std::size_t row, std::size_t other, std::string_view sign) const {
        fail(ErrorKind::data,
             "{} and {} both have {} = {}, {}. If another column tells them apart, add it to "
             "--axes or make it the --key; a step gives a breakpoint twice, in neighbouring rows",
             name_row_(row), name_row_(other), axis_.name, axis_.nodes[row], sign);
    }

    const TableData& table_;
    const Axis& axis_;
    const RowNamer& name_row_;
};

/// Curves in order of first appearance.
std::vector<std::uint32_t> order_curves(TableData& table, const RowNamer& name_row) {
    const auto keys =
        table.definition.key.empty() ? std::nullopt : std::optional(index_keys_of(table));
    Grouping groups = group_rows(keys, table.rows());
    const CurveArranger arranger(table, name_row);
    std::vector<std::uint32_t> order;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::size_t slot = keys ? keys->slot_of_row[row] : 0;
        if (row == (keys ? keys->first_row_of_slot[slot] : 0)) {
            arranger.append(groups.of_slot(slot), order);
        }
    }
    Axis& axis = table.definition.axes[0];
    axis.nodes = transformed(order, [&](std::uint32_t row) { return axis.nodes[row]; });
    return order;
}

/// Replaces each axis's coordinates by its distinct nodes, and gives each row's place among them.
std::vector<std::uint64_t> number_nodes(TableData& table) {
    std::vector<std::uint64_t> places(table.rows());
    double node_count = 1;
    for (Axis& axis : table.definition.axes) {
        const std::vector<double> coordinates = std::exchange(axis.nodes, distinct(axis.nodes));
        for (std::size_t row = 0; row < places.size(); ++row) {
            const auto node = std::ranges::lower_bound(axis.nodes, coordinates[row]);
            places[row] = places[row] * axis.nodes.size() +
                          static_cast<std::size_t>(node - axis.nodes.begin());
        }
        node_count *= static_cast<double>(axis.nodes.size());
    }
    if (node_count > 0x1p63) {
        fail(ErrorKind::data, "its {} rows are scattered points, not the nodes of a grid",
             table.rows());
    }
    return places;
}

[[noreturn]] void refuse_missing_node(const TableData& table, std::size_t place) {
    const std::vector sizes = transformed(
        table.definition.axes, [](const Axis& axis) { return std::to_string(axis.nodes.size()); });
    fail(ErrorKind::data,
         "no row gives the node {}; {} rows do not fill a grid of {}. If the absent nodes have no "
         "values, give --sparse",
         describe_node(table, place), table.rows(), join(sizes, " x "));
}

/// Scattered points would make a huge grid with no whole cell.
void check_sparse_size(const TableData& table, std::size_t nodes) {
    constexpr std::size_t small_grid = std::size_t{1} << 20;
    constexpr std::size_t most_nodes_for_a_row = 100;
    if (nodes > std::min<std::size_t>(limits::rows,
                                      std::max(small_grid, most_nodes_for_a_row * table.rows()))) {
        fail(ErrorKind::data,
             "its {} rows would make a grid of {} nodes; they are scattered points", table.rows(),
             nodes);
    }
}

/// The row of each node, or `no_row`.
std::vector<std::uint32_t> order_nodes(TableData& table, bool sparse, const RowNamer& name_row) {
    const std::vector<std::uint64_t> places = number_nodes(table);
    std::vector order = numbers_below<std::uint32_t>(places.size());
    std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return places[row]; });
    for (std::size_t i = 1; i < order.size(); ++i) {
        if (places[order[i]] == places[order[i - 1]] &&
            !have_same_values(table, order[i], order[i - 1])) {
            fail(ErrorKind::data,
                 "{} and {} both give the node {}, with different values; remove one",
                 name_row(order[i - 1]), name_row(order[i]),
                 describe_node(table, places[order[i]]));
        }
    }
    const auto repeats =
        std::ranges::unique(order, {}, [&](std::uint32_t row) { return places[row]; });
    order.erase(repeats.begin(), repeats.end());
    std::size_t node_count = 1;
    for (const Axis& axis : table.definition.axes) {
        node_count *= axis.nodes.size();
    }
    for (std::size_t place = 0; !sparse && place < node_count; ++place) {
        if (place == order.size() || places[order[place]] != place) {
            refuse_missing_node(table, place);
        }
    }
    check_sparse_size(table, node_count);
    std::vector<std::uint32_t> rows(node_count, no_row);
    for (const std::uint32_t row : order) {
        rows[places[row]] = row;
    }
    return rows;
}

/// Null where there is no row.
Column at_nodes(const Column& column, std::span<const std::uint32_t> rows) {
    if (std::ranges::count(rows, no_row) == 0) {
        return take(column, rows);
    }
    const Column absent =
        Column(column.name(), column.type(),
               SharedBytes::of(std::vector<std::byte>(column.type().bytes())), column.dictionary())
            .with_nulls(std::vector<std::uint8_t>{1});
    const auto last = static_cast<std::uint32_t>(column.size());
    return take(concatenate(std::array{column, absent}),
                transformed(rows, [&](std::uint32_t row) { return std::min(row, last); }));
}

} // namespace

void arrange_node_rows(TableData& table, std::span<const std::string> axis_columns, bool sparse,
                       const RowNamer& name_row) {
    const std::size_t most_axes = table.definition.key.empty() ? limits::axes : 1;
    if (axis_columns.size() > most_axes) {
        fail(ErrorKind::usage, "it has {} axes, but a grid has at most {}, or one with a key",
             axis_columns.size(), limits::axes);
    }
    for (const std::string& name : axis_columns) {
        if (std::ranges::count(axis_columns, name) +
                std::ranges::count(table.definition.key, name) >
            1) {
            fail(ErrorKind::usage, "column '{}' is given twice as an axis or key", name);
        }
        // For now, its nodes are the coordinates of every row.
        Axis& axis =
            table.definition.axes.emplace_back(axis_from_rows(table.column(name), name_row));
        if (table.column(name).type() == Type::float64) {
            merge_rounded_coordinates(axis.nodes, axis_columns.size() == 1);
        }
    }
    if (table.columns.size() == axis_columns.size()) {
        fail(ErrorKind::data, "a grid needs a column of values besides its axes");
    }
    std::erase_if(table.columns, [&](const Column& column) {
        return std::ranges::count(axis_columns, column.name()) != 0;
    });
    const std::vector<std::uint32_t> order = axis_columns.size() == 1
                                                 ? order_curves(table, name_row)
                                                 : order_nodes(table, sparse, name_row);
    for (Column& column : table.columns) {
        column = at_nodes(column, order);
    }
}

} // namespace texeldb::detail
