#include "chart/figure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace texeldb::chart {
namespace {

double length_of(const Tick& tick) { return tick.label.empty() ? 3 : 6; }

Svg sheet_for(const Caption& caption, const Scale& up, double margin) {
    // Long tick labels push the picture's left edge out.
    double widest = 0;
    for (const Tick& tick : up.ticks()) {
        widest = std::max(widest, width_of(tick.label));
    }
    const double x = Figure::left - widest - 56;
    const double end = std::max(Figure::right + margin, Figure::left + width_of(caption.subtitle));
    return {caption.title, x, end - x, Figure::bottom + 64};
}

} // namespace

Figure::Figure(const Caption& caption, Scale across, Scale up, double margin)
    : Svg(sheet_for(caption, up, margin)), across_(std::move(across)), up_(std::move(up)) {
    text(left, 28, caption.title, R"(font-size="17" font-weight="bold")");
    text(left, 49, caption.subtitle, R"(fill="#555")");
}

double Figure::x_of(double value) const { return left + width * across_.fraction_of(value); }

double Figure::y_of(double value) const { return bottom - height * up_.fraction_of(value); }

void Figure::grid_lines() {
    constexpr std::string_view faint = "#e4e4e4";
    for (const Tick& tick : across_.ticks()) {
        if (!tick.label.empty()) {
            line(x_of(tick.value), top, x_of(tick.value), bottom, faint);
        }
    }
    for (const Tick& tick : up_.ticks()) {
        if (!tick.label.empty()) {
            line(left, y_of(tick.value), right, y_of(tick.value), faint);
        }
    }
}

void Figure::vertical_axis(const Scale& scale, double x, int side) {
    double widest = 0;
    for (const Tick& tick : scale.ticks()) {
        const double y = bottom - height * scale.fraction_of(tick.value);
        line(x, y, x + side * length_of(tick), y, ink);
        if (!tick.label.empty()) {
            text(x + side * 9, y + 4.5, tick.label, side < 0 ? R"(text-anchor="end")" : "");
            widest = std::max(widest, width_of(tick.label));
        }
    }
    text(-(top + height / 2), x + side * (widest + 28) + 4, scale.title,
         R"svg(transform="rotate(-90)" text-anchor="middle")svg");
}

void Figure::horizontal_axis() {
    constexpr std::string_view centred = R"(text-anchor="middle")";
    for (const Tick& tick : across_.ticks()) {
        const double x = x_of(tick.value);
        line(x, bottom, x, bottom + length_of(tick), ink);
        if (!tick.label.empty()) {
            text(x, bottom + 21, tick.label, centred);
        }
    }
    text(left + width / 2, bottom + 46, across_.title, centred);
}

Svg Figure::finish() && {
    rectangle(left, top, width, height, fmt::format(R"(fill="none" stroke="{}")", ink));
    horizontal_axis();
    vertical_axis(up_, left, -1);
    return std::move(*this);
}

} // namespace texeldb::chart
