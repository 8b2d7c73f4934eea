#pragma once

#include <texeldb/table.hpp>

namespace texeldb::chart {

/// The flags of `texeldb plot`, by which errors and notes name them. Each may be left empty.
struct PlotOptions {
    std::vector<std::string> values{};
    std::vector<std::string> axes{}; ///< The axis across and, for a heat map, the axis up.
    std::vector<std::pair<std::string, double>> at{};
    std::vector<std::string> keys{}; ///< Each has a curve's key values, with commas between.
    std::vector<std::string> log{};
    std::vector<std::string> linear{};
};

struct Plot {
    std::string svg{};
    std::vector<std::string> notes{}; ///< What the picture leaves out.
};

/// Draws what lookups in a grid answer: curves, or a heat map. It needs no device.
Plot plot(const Table& table, const PlotOptions& options);

} // namespace texeldb::chart
