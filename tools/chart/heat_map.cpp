#include "chart/figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace texeldb::chart {
namespace {

constexpr std::size_t shades = 105;
constexpr std::size_t no_shade = shades;

/// From dark violet through teal to yellow, ever lighter, so that the order survives in grey.
std::string colour_of(std::size_t shade) {
    constexpr std::array<std::array<double, 3>, 5> stops{
        {{60, 10, 90}, {55, 80, 145}, {30, 145, 140}, {100, 200, 95}, {250, 230, 45}}};
    const double along = (static_cast<double>(shade) + 0.5) / shades * (stops.size() - 1);
    const auto below = static_cast<std::size_t>(along);
    std::string colour = "#";
    for (std::size_t i = 0; i < 3; ++i) {
        colour +=
            fmt::format("{:02x}", std::lround(std::lerp(stops.at(below)[i], stops.at(below + 1)[i],
                                                        along - std::floor(along))));
    }
    return colour;
}

std::size_t shade_of(const Scale& colour, double value) {
    if (!colour.can_show(value)) {
        return no_shade;
    }
    return std::min(static_cast<std::size_t>(colour.fraction_of(value) * shades), shades - 1);
}

/// One path for each shade, made of the runs of cells that have it, and last the missing cells'.
std::vector<std::string> paths_of(const HeatMap& map, const Scale& colour) {
    constexpr double wide = Figure::width / HeatMap::columns;
    constexpr double high = Figure::height / HeatMap::rows;
    std::vector<std::string> paths(shades + 1);
    for (std::size_t row = 0; row < HeatMap::rows; ++row) {
        const double* values = &map.values[row * HeatMap::columns];
        for (std::size_t first = 0, end = 1; first < HeatMap::columns; first = end++) {
            const std::size_t shade = shade_of(colour, values[first]);
            while (end < HeatMap::columns && shade_of(colour, values[end]) == shade) {
                ++end;
            }
            paths[shade] += fmt::format("M{0} {1}h{2}v-{3}h-{2}z",
                                        Figure::left + wide * static_cast<double>(first),
                                        Figure::bottom - high * static_cast<double>(row),
                                        wide * static_cast<double>(end - first), high);
        }
    }
    return paths;
}

} // namespace

Svg draw_heat_map(const Caption& caption, const Scale& across, const Scale& up, Scale colour,
                  const HeatMap& map) {
    colour.fit(map.values);
    const std::vector<std::string> paths = paths_of(map, colour);
    double widest = 30;
    for (const Tick& tick : colour.ticks()) {
        widest = std::max(widest, width_of(tick.label));
    }

    constexpr double bar = Figure::right + 24;
    constexpr double bar_width = 18;
    constexpr double band = Figure::height / shades;
    Figure figure(caption, across, up, widest + 96);
    for (std::size_t shade = 0; shade < shades; ++shade) {
        const std::string fill =
            fmt::format(R"(fill="{}" shape-rendering="crispEdges")", colour_of(shade));
        if (!paths[shade].empty()) {
            figure.path(paths[shade], R"(class="cells" )" + fill);
        }
        figure.rectangle(bar, Figure::bottom - band * static_cast<double>(shade + 1), bar_width,
                         band, fill);
    }
    figure.vertical_axis(colour, bar + bar_width, 1);

    if (!paths[no_shade].empty()) {
        const std::string_view missing_fill = figure.hatching();
        figure.path(paths[no_shade], fmt::format(R"(class="missing" {})", missing_fill));
        figure.rectangle(bar, Figure::bottom + 32, bar_width, bar_width, missing_fill);
        figure.text(bar + bar_width + 9, Figure::bottom + 46, "missing");
    }
    return std::move(figure).finish();
}

} // namespace texeldb::chart
