#include "tune/sample_queries.hpp"

#include "base/fail.hpp"
#include "base/lists.hpp"
#include "table/table_data.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace texeldb::detail {
namespace {

/// Points between neighbouring nodes, so that crowded parts of an axis get their share.
Column sample_coordinates(const TableData& table, std::size_t number,
                          std::span<const std::uint32_t> rows, std::mt19937& random) {
    const Axis& axis = table.definition.axes[number];
    const std::vector<double>& nodes = axis.input ? axis.input->from : axis.nodes;
    std::vector coordinates = transformed(rows, [&](std::uint32_t row) {
        const std::size_t node = row / table.lattice.axes[number].stride % nodes.size();
        const std::size_t low = axis.input ? random() % nodes.size() : node;
        // Which node is the nearest must not hang on the last bit of a logarithm.
        const bool stays_on_node =
            table.definition.method_of(number) == Method::nearest && axis.log;
        return std::lerp(nodes[low], nodes[std::min(low + 1, nodes.size() - 1)],
                         stays_on_node ? 0 : random() * 0x1p-32);
    });
    return convert({axis.name, std::move(coordinates)}, table.real_type()).column;
}

double largest_finite(const Column& column) {
    double largest = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
        const double magnitude = std::abs(column.number(row));
        largest = std::isfinite(magnitude) ? std::max(largest, magnitude) : largest;
    }
    return largest;
}

} // namespace

std::vector<Column> sample_queries(const Table& table, std::size_t count) {
    const TableData& data = *table.data();
    std::mt19937 random(1);
    std::vector<std::uint32_t> rows(table.rows() == 0 ? 0 : count);
    std::ranges::generate(rows, [&] { return random() % table.rows(); });
    if (table.kind() == TableKind::rows) {
        return {Column("row", std::move(rows))};
    }
    std::vector queries = transformed(
        data.definition.key, [&](const auto& key) { return take(data.column(key), rows); });
    if (table.kind() == TableKind::range || table.kind() == TableKind::asof) {
        queries.push_back(take(data.searched_column(), rows));
    }
    for (std::size_t axis = 0; axis < data.definition.axes.size(); ++axis) {
        queries.push_back(sample_coordinates(data, axis, rows, random));
    }
    return queries;
}

std::string first_difference(const Table& table, const Result& device, const Result& host) {
    if (!std::ranges::equal(device.missing.bytes(), host.missing.bytes()) ||
        !std::ranges::equal(device.columns, host.columns, {}, &Column::size, &Column::size)) {
        return fmt::format("in table '{}' it finds other queries than the host", table.name());
    }
    const bool rounds = table.kind() == TableKind::grid;
    const double share = table.definition().precision == Precision::f32 ? 1e-4 : 1e-12;
    for (std::size_t number = 0; number < host.columns.size(); ++number) {
        const Column& expected = host.columns[number];
        const Column& actual = device.columns[number];
        const double largest = rounds ? largest_finite(expected) : 0;
        const bool is_in_logs =
            std::ranges::count(table.definition().log_channels, expected.name()) != 0;
        const auto is_close = [&](double found, double wanted) {
            // Logarithms span decades, and a device may flush denormals.
            const double scale = is_in_logs ? std::min(largest, 100 * std::abs(wanted)) : largest;
            return std::abs(found - wanted) <=
                   std::max<double>(share * scale, std::numeric_limits<float>::min());
        };
        const std::size_t width = expected.type().bytes();
        for (std::size_t row = 0; row < expected.size(); ++row) {
            const bool same = std::memcmp(&actual.bytes()[row * width],
                                          &expected.bytes()[row * width], width) == 0 ||
                              (rounds && is_close(actual.number(row), expected.number(row)));
            if (!same || actual.is_null(row) != expected.is_null(row)) {
                return fmt::format("in table '{}' it gives {} = '{}' where the host gives '{}'",
                                   table.name(), expected.name(), actual.format(row),
                                   expected.format(row));
            }
        }
    }
    return {};
}

} // namespace texeldb::detail
