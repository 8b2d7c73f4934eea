#pragma once

#include "table/grid/methods.hpp"
#include "table/table_data.hpp"

#include <cmath>

/// What the smooth methods need besides a grid's values is worked out in float64. On a
/// log axis they are splines in the coordinate's logarithm, and likewise for a log channel.
namespace texeldb::detail {

inline double width_between(double low, double high, bool log) {
    return log ? std::log1p((high - low) / low) : high - low;
}

/// A channel's values on the scale that they are interpolated in.
class ScaledChannel {
public:
    ScaledChannel(const TableData& table, std::size_t column)
        : values_(table.columns[column].bytes().data()),
          wide_(table.definition.precision == Precision::f64), log_(table.is_log_channel(column)) {}

    [[nodiscard]] bool is_finite(std::size_t row) const { return std::isfinite(stored(row)); }
    double operator[](std::size_t row) const { return log_ ? std::log(stored(row)) : stored(row); }

private:
    [[nodiscard]] double stored(std::size_t row) const {
        return wide_ ? load<double>(values_, row) : load<float>(values_, row);
    }

    const void* values_;
    bool wide_;
    bool log_;
};

} // namespace texeldb::detail
