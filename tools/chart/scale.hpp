#pragma once

#include <texeldb/table.hpp>

namespace texeldb::chart {

struct Tick {
    double value = 0;
    std::string label{}; ///< Empty for a minor tick.
};

/// Lays a quantity along one side of a picture, or along its colour bar.
struct Scale {
    std::string title{};
    bool log = false;
    double low = 0;
    double high = 1;
    std::optional<TimeScale> time{}; ///< Makes the ticks dates, if the span suits them.
    bool from_zero = false;          ///< Makes `fit` span zero too.

    /// Whether the value has a place: it is finite, and above zero on a logarithmic scale.
    [[nodiscard]] bool can_show(double value) const;
    /// Spans those of the values that it can show; with none or all alike, some room around.
    void fit(std::span<const double> values);
    /// Adds this fraction of the span at each end.
    void pad(double margin);

    /// 0 at `low` and 1 at `high`.
    [[nodiscard]] double fraction_of(double value) const;
    [[nodiscard]] double value_at(double fraction) const;
    [[nodiscard]] bool shows_dates() const;
    [[nodiscard]] std::vector<Tick> ticks() const;
};

/// "name (unit)".
std::string title_of(const std::string& name, const std::string& unit);

} // namespace texeldb::chart
