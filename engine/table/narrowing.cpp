#include "table/narrowing.hpp"

#include "base/fail.hpp"
#include "table/grid/methods.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
namespace {

bool is_plain_value(const TableData& table, std::size_t number) {
    const TableDefinition& rules = table.definition;
    const std::string& name = table.columns[number].name();
    return !table.is_key(number) && name != rules.low && name != rules.high && name != rules.asof;
}

std::string describe_rounding(const Column& given, const Column& kept, Precision width) {
    double worst = 0;
    double relative = 0;
    const Elements before{given};
    const Elements after{kept};
    for (std::size_t i = 0; i < before.size(); ++i) {
        // A NaN never compares greater.
        const double error = std::abs(after[i] - before[i]);
        worst = std::max(worst, error);
        relative = error > 0 && before[i] != 0 ? std::max(relative, error / std::abs(before[i]))
                                               : relative;
    }
    const std::string share =
        width == Precision::f16 ? fmt::format(" ({:.3g} relative)", relative) : "";
    return fmt::format("'{}' is kept as {}: worst error {:.3g}{}", given.name(), to_string(width),
                       worst, share);
}

/// A channel that is blended in logarithms needs its small values as much as its large ones.
void require_fit_for_logs(const Column& channel, Precision width) {
    if (width != Precision::f16) {
        fail(ErrorKind::usage,
             "channel '{}' is interpolated in its logarithm, but {} has even steps, which would "
             "lose its small values; use f16 or f32",
             channel.name(), to_string(width));
    }
    for (const double value : channel.values<double>()) {
        if (value > 0 && value < 0x1p-14) {
            fail(ErrorKind::data,
                 "channel '{}' is interpolated in its logarithm, but f16 would lose digits of its "
                 "value {}; use f32, or a smaller unit",
                 channel.name(), value);
        }
    }
}

} // namespace

void narrow_values(TableData& table, Precision width, const std::vector<std::string>& exempt) {
    const bool is_grid = table.kind() == TableKind::grid;
    bool narrowed_any = false;
    for (std::size_t number = 0; number < table.columns.size(); ++number) {
        Column& column = table.columns[number];
        const bool is_chosen = is_grid || (is_float(column.type().element) &&
                                           std::ranges::count(exempt, column.name()) == 0);
        if (!is_chosen || !is_plain_value(table, number)) {
            continue;
        }
        if (is_grid && table.is_log_channel(number)) {
            require_fit_for_logs(column, width);
        }
        const Coding coding = narrowed(column, width);
        const bool is_coded = is_grid || width != Precision::f16;
        const Column kept = is_coded ? coding.decoded(Type::float32) : coding.codes;
        table.notes.push_back(describe_rounding(column, kept, width));
        column = kept;
        narrowed_any = true;
        if (is_coded) {
            table.codings[column.name()] = coding;
        }
    }
    if (!narrowed_any) {
        table.notes.push_back(fmt::format(
            "no column is kept as {}, which is only for values that are floats", to_string(width)));
    } else if (is_grid && blending_of(table.definition) == Blending::hermite) {
        table.notes.emplace_back("the pack is smaller, but a device keeps a smooth curve's values "
                                 "beside its slopes, in float32");
    } else if (is_grid && has_coefficients(table.definition)) {
        table.notes.emplace_back("lookups read the spline's coefficients, which are float32");
    }
}

void check_codings(const TableData& table) {
    for (const auto& [name, coding] : table.codings) {
        const std::size_t number = table.column_index(name);
        const bool is_grid = table.kind() == TableKind::grid;
        const bool suits_type =
            is_grid ? coding.width != Precision::f16 || table.real_type() == Type::float32
                    : coding.width != Precision::f16 &&
                          table.columns[number].type().element == Type::float32;
        const bool is_like_the_rest =
            !is_grid || (table.codings.size() == table.value_columns().size() &&
                         coding.width == table.codings.begin()->second.width);
        if (!suits_type || !is_like_the_rest || !is_plain_value(table, number)) {
            fail(ErrorKind::data, "column '{}' cannot be kept as {}", name,
                 to_string(coding.width));
        }
    }
}

} // namespace texeldb::detail
