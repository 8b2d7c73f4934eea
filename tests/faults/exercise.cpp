#include "faults/exercise.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace texeldb::test {
namespace {

void require(bool holds, const Table& table, const std::string& what) {
    if (!holds) {
        throw std::logic_error("table '" + table.name() + "': " + what);
    }
}

bool same(const Column& a, const Column& b) {
    for (std::size_t row = 0; row < a.size(); ++row) {
        if (a.is_null(row) != b.is_null(row)) {
            return false;
        }
    }
    return std::ranges::equal(a.bytes(), b.bytes());
}

/// Nodes, points between them, and points far off.
Column coordinates(const Axis& axis, std::size_t rows) {
    std::vector<double> points(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        const double node = axis.nodes[row % axis.nodes.size()];
        const std::array choices{node, node / 2 + axis.nodes[0] / 2, node, -1e30,
                                 std::numeric_limits<double>::infinity()};
        points[row] = choices.at(row % choices.size());
    }
    return {axis.name, std::move(points)};
}

/// One query for each row, made of that row's own values.
std::vector<Column> own_queries(const Table& table) {
    const TableDefinition& rules = table.definition();
    std::vector<Column> queries;
    for (const std::string& key : rules.key) {
        queries.push_back(table.column(key));
    }
    if (!rules.low.empty() || !rules.asof.empty()) {
        queries.push_back(table.column(rules.low + rules.asof));
    }
    for (const Axis& axis : rules.axes) {
        queries.push_back(coordinates(axis, table.rows()));
    }
    return queries;
}

Result read_rows(const OpenTable& open) {
    const Table& table = open.table();
    std::vector<std::int64_t> rows(table.rows());
    std::iota(rows.begin(), rows.end(), 0);
    LookupOptions options{.by_row = true};
    for (const Column& column : table.columns()) {
        options.columns.push_back(column.name());
    }
    return open.lookup(rows, options);
}

void check_rows(const OpenTable& open) {
    const Table& table = open.table();
    const Result read = read_rows(open);
    for (const Column& column : table.columns()) {
        require(same(read[column.name()], column), table, "reads back wrong: " + column.name());
    }
}

/// Which rows its own queries find, or for a grid which of them miss.
Column matches(const OpenTable& open) {
    const Table& table = open.table();
    const std::vector<Column> queries = own_queries(table);
    if (table.kind() == TableKind::grid) {
        for (const Inverse& inverse : table.definition().inverses) {
            (void)open.lookup(queries, {.inverse = inverse});
        }
        return open.lookup(queries).missing;
    }
    const Result found = open.lookup(queries, {.values = false, .row_numbers = true});
    if (table.kind() != TableKind::range) {
        require(found.miss_count() == 0, table, "lacks a key of its own");
    }
    return *found.rows;
}

void use_every_table(const Pack& pack, const std::string& device) {
    const Database host(pack, {.device = "host"});
    const Database other = device.empty() ? host : Database(pack, {.device = device});
    (void)other.header();
    for (const Table& table : pack.tables()) {
        if (table.kind() != TableKind::grid) {
            check_rows(other.table(table.name()));
        }
        if (table.kind() != TableKind::rows) {
            const Column expected = matches(host.table(table.name()));
            require(device.empty() || same(matches(other.table(table.name())), expected), table,
                    "the device and the host disagree");
        }
    }
}

} // namespace

void exercise(const Pack& pack, const std::string& device) {
    try {
        use_every_table(pack, device);
    } catch (const Error& error) {
        throw std::logic_error(std::string("the pack was accepted, but then: ") + error.what());
    }
}

} // namespace texeldb::test
