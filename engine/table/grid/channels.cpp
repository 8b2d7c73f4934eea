#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "table/grid/smooth.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texeldb::detail {
namespace {

template <class Test>
void refuse_values(const TableData& table, const Column& channel, const Test& is_bad,
                   std::string_view rule) {
    const ColumnView values = channel;
    const auto row = visit_real(table, [&]<class Real>(Real) {
        return parallel_find(values.size(),
                             [&](std::size_t at) { return is_bad(load<Real>(values.data(), at)); });
    });
    if (row) {
        fail(ErrorKind::data, "channel '{}' is {} at {}, but {}", channel.name(),
             std::isnan(values.number(*row)) ? "missing" : values.format(*row),
             describe_node(table, *row), rule);
    }
}

constexpr auto is_not_finite = [](double value) { return !std::isfinite(value); };

/// Every line of a grid must run the same way, or a blend of two lines need not be monotone.
/// The curves of a family are never blended, so each may choose.
void check_monotone(const TableData& table, const Column& channel, const AxisKnots& along,
                    const Axis& axis) {
    const ColumnView values = channel;
    const std::size_t plane = axis.nodes.size() * along.stride;
    for (const KnotRun& run : along.runs) {
        double direction = 0;
        for (std::size_t line = 0; line < table.rows() / axis.nodes.size(); ++line) {
            const std::size_t start = line / along.stride * plane + line % along.stride;
            for (std::size_t knot = run.begin + 1; knot < run.end; ++knot) {
                const std::size_t row = start + along.node_of(knot) * along.stride;
                const double rise = values.number(row) -
                                    values.number(start + along.node_of(knot - 1) * along.stride);
                if (rise * direction < 0) {
                    fail(ErrorKind::data,
                         "channel '{}' turns back along '{}' at {}, so it has no inverse",
                         channel.name(), axis.name, describe_node(table, row));
                }
                direction = rise == 0 ? direction : std::copysign(1.0, rise);
            }
        }
    }
}

void check_inverse(const TableData& table, const Lattice& lattice, const Inverse& inverse) {
    const std::size_t number = table.axis_index(inverse.axis);
    const Axis& axis = table.definition.axes[number];
    const Column& channel = table.column(inverse.channel);
    if (takes_one_node(table.definition.method_of(number)) || axis.edge == Edge::wrap ||
        axis.input || table.is_key(table.column_index(inverse.channel))) {
        fail(ErrorKind::usage,
             "'{}' cannot be found from '{}': an inverse needs a channel, and an axis that is "
             "interpolated, does not wrap and has no input curve",
             axis.name, channel.name());
    }
    if (lattice.axes[number].origin != 0) {
        fail(ErrorKind::data,
             "float32 cannot resolve axis '{}', so its inverse needs --precision f64", axis.name);
    }
    if (std::ranges::count(table.definition.inverses, inverse) > 1) {
        fail(ErrorKind::usage, "the inverse {}:{} is given twice", axis.name, channel.name());
    }
    refuse_values(table, channel, is_not_finite, "an inverse needs a finite value at every node");
    check_monotone(table, channel, lattice.axes[number], axis);
}

} // namespace

void survey_channels(const TableData& table, Lattice& lattice) {
    const TableDefinition& rules = table.definition;
    // Extrapolation and slopes can overflow, and infinities cancel to NaN.
    const bool is_bounded = reads_corners(blending_of(rules)) &&
                            std::ranges::count(rules.axes, Edge::extrapolate, &Axis::edge) == 0;
    lattice.has_holes.assign(table.columns.size(), !is_bounded);
    for (const std::size_t column : table.value_columns()) {
        visit_real(table, [&]<class Real>(Real) {
            const std::span values = table.columns[column].values<Real>();
            const auto is_hole = [&](std::size_t row) { return !std::isfinite(values[row]); };
            lattice.has_holes[column] = !is_bounded || parallel_find(values.size(), is_hole);
        });
    }
}

void check_channels(const TableData& table, const Lattice& lattice) {
    const TableDefinition& rules = table.definition;
    if (table.value_columns().empty()) {
        fail(ErrorKind::data, "a grid needs a column of values besides its axes and key");
    }
    for (const std::size_t number : table.value_columns()) {
        const Column& channel = table.columns[number];
        if (channel.type() != table.real_type() || !channel.nulls().empty()) {
            fail(ErrorKind::data, "channel '{}' holds {}, but the grid is {} with NaN for missing",
                 channel.name(), to_string(channel.type()), to_string(table.real_type()));
        }
        if (table.is_log_channel(number)) {
            refuse_values(
                table, channel, [](double value) { return value <= 0 || std::isinf(value); },
                "its logarithm needs finite values above zero");
        }
        if (has_coefficients(rules)) {
            refuse_values(table, channel, is_not_finite,
                          "a quintic spline, or a cubic one in a grid of several axes, draws on "
                          "every node; use linear or pchip");
        }
    }
    for (const std::string& name : rules.log_channels) {
        if (table.is_key(table.column_index(name))) {
            fail(ErrorKind::usage, "'{}' is a key, which has no logarithm", name);
        }
    }
    for (const Inverse& inverse : rules.inverses) {
        check_inverse(table, lattice, inverse);
    }
}

} // namespace texeldb::detail
