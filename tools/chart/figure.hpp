#pragma once

#include "chart/scale.hpp"
#include "chart/svg.hpp"

namespace texeldb::chart {

struct Caption {
    std::string title{};
    std::string subtitle{};
};

/// A picture with a captioned, framed area for data.
class Figure : public Svg {
public:
    static constexpr double left = 110;
    static constexpr double top = 64;
    static constexpr double width = 640;
    static constexpr double height = 420;
    static constexpr double right = left + width;
    static constexpr double bottom = top + height;

    /// `margin` is the room to the right of the data, for a legend or a colour bar.
    Figure(const Caption& caption, Scale across, Scale up, double margin);

    [[nodiscard]] double x_of(double value) const;
    [[nodiscard]] double y_of(double value) const;

    void grid_lines();
    /// Ticks and a title along a vertical edge, to its left (`side` -1) or to its right (1).
    void vertical_axis(const Scale& scale, double x, int side);

    /// Adds the frame and both axes.
    Svg finish() &&;

private:
    void horizontal_axis();

    Scale across_;
    Scale up_;
};

struct Curve {
    std::string label{};
    std::vector<double> x{}; ///< Ascending.
    std::vector<double> y{}; ///< NaN where missing.
};

/// The vertical scale is fitted to the curves. `legend` titles the list of them.
Svg draw_curves(const Caption& caption, const Scale& across, Scale up,
                std::span<const Curve> curves, const std::string& legend);

struct HeatMap {
    static constexpr std::size_t columns = 320;
    static constexpr std::size_t rows = 210;

    std::vector<double> values{}; ///< Row by row from the bottom; NaN where missing.
};

/// The colour scale is fitted to the values.
Svg draw_heat_map(const Caption& caption, const Scale& across, const Scale& up, Scale colour,
                  const HeatMap& map);

} // namespace texeldb::chart
