#include "chart/figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace texeldb::chart {
namespace {

/// Colours that stay apart for the colour-blind; dashes tell curves apart once they run out.
std::string stroke_of(std::size_t curve) {
    constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#333333"};
    constexpr std::array dashes{"none", "7 4", "1 4"};
    return fmt::format(R"(fill="none" stroke="{}" stroke-width="1.6" stroke-dasharray="{}" )"
                       R"(stroke-linecap="round" stroke-linejoin="round")",
                       colours.at(curve % colours.size()),
                       dashes.at(curve / colours.size() % dashes.size()));
}

/// Path data with a gap wherever a value is missing. Of the points within one pixel's width it
/// keeps the first, the last and the extremes, so that a long curve stays small and loses no peak.
std::string path_of(const Figure& figure, const Scale& up, const Curve& curve) {
    std::string path;
    bool drawing = false;
    for (std::size_t first = 0, end = 1; first < curve.x.size(); first = end++) {
        if (!up.can_show(curve.y[first])) {
            drawing = false;
            continue;
        }
        const double pixel = std::floor(figure.x_of(curve.x[first]));
        while (end < curve.x.size() && up.can_show(curve.y[end]) &&
               std::floor(figure.x_of(curve.x[end])) == pixel) {
            ++end;
        }
        const double* y = curve.y.data();
        const auto [least, greatest] = std::minmax_element(y + first, y + end);
        std::array kept{y + first, least, greatest, y + end - 1};
        std::ranges::sort(kept);
        for (const double* point : std::span(kept.begin(), std::unique(kept.begin(), kept.end()))) {
            // A line of no length makes a lone point show as a dot.
            path += fmt::format("{}{:.1f} {:.1f}{}", drawing ? 'L' : 'M',
                                figure.x_of(curve.x[point - y]), figure.y_of(*point),
                                drawing ? "" : "h0");
            drawing = true;
        }
    }
    return path;
}

} // namespace

Svg draw_curves(const Caption& caption, const Scale& across, Scale up,
                std::span<const Curve> curves, const std::string& legend) {
    std::vector<double> values;
    double widest = width_of(legend);
    for (const Curve& curve : curves) {
        values.insert(values.end(), curve.y.begin(), curve.y.end());
        widest = std::max(widest, width_of(curve.label));
    }
    up.fit(values);
    up.pad(0.04);

    const bool listed = curves.size() > 1 || !legend.empty();
    Figure figure(caption, across, up, listed ? widest + 70 : 40);
    figure.grid_lines();
    figure.text(Figure::right + 16, Figure::top + 10, legend, R"(font-weight="bold")");
    const double first_entry = Figure::top + (legend.empty() ? 6 : 28);
    const double spacing = std::min(20., Figure::height / static_cast<double>(curves.size()));
    for (std::size_t i = 0; i < curves.size(); ++i) {
        figure.path(path_of(figure, up, curves[i]), R"(class="curve" )" + stroke_of(i));
        if (listed) {
            const double y = first_entry + spacing * static_cast<double>(i);
            figure.path(fmt::format("M{} {:.1f}h28", Figure::right + 16, y), stroke_of(i));
            figure.text(Figure::right + 52, y + 4.5, curves[i].label);
        }
    }
    return std::move(figure).finish();
}

} // namespace texeldb::chart
