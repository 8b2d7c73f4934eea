#include "chart/svg.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace texeldb::chart {

// XML cannot hold control characters, nor two of Unicode's non-characters, even as references.
std::string escaped(std::string_view text) {
    std::string safe;
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte < 0x20 || byte == 0x7F) {
            safe += fmt::format("\\x{:02x}", byte);
        } else if (letter == '&' || letter == '<' || letter == '>') {
            safe += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : "&gt;";
        } else {
            safe += letter;
        }
        if (safe.ends_with("\xEF\xBF\xBE") || safe.ends_with("\xEF\xBF\xBF")) {
            safe.replace(safe.size() - 3, 3, "?");
        }
    }
    return safe;
}

double width_of(std::string_view text) { return 7.5 * static_cast<double>(text.size()); }

Svg::Svg(std::string title, double x, double wide, double high)
    : title_(std::move(title)), x_(x), wide_(wide), high_(high) {}

void Svg::rectangle(double x, double y, double wide, double high, std::string_view attributes,
                    std::string_view tooltip) {
    marks_ += fmt::format(R"(<rect x="{:g}" y="{:g}" width="{:g}" height="{:g}" {})", x, y, wide,
                          high, attributes);
    marks_ += tooltip.empty() ? "/>\n" : "><title>" + escaped(tooltip) + "</title></rect>\n";
}

void Svg::line(double x1, double y1, double x2, double y2, std::string_view colour) {
    path(fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", x1, y1, x2, y2),
         fmt::format(R"(stroke="{}")", colour));
}

void Svg::path(std::string_view steps, std::string_view attributes) {
    marks_ += fmt::format("<path {} d=\"{}\"/>\n", attributes, steps);
}

void Svg::text(double x, double y, std::string_view text, std::string_view attributes) {
    marks_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                          escaped(text));
}

std::string_view Svg::hatching() {
    marks_ += R"(<pattern id="hatching" width="6" height="6" patternUnits="userSpaceOnUse">)";
    rectangle(0, 0, 6, 6, R"(fill="#eee")");
    line(0, 6, 6, 0, "#aaa");
    marks_ += "</pattern>\n";
    return R"svg(fill="url(#hatching)")svg";
}

void Svg::append_below(const Svg& other) {
    marks_ += fmt::format("<g transform=\"translate(0 {})\">\n{}</g>\n", high_, other.marks_);
    const double right = std::max(x_ + wide_, other.x_ + other.wide_);
    x_ = std::min(x_, other.x_);
    wide_ = right - x_;
    high_ += other.high_;
}

std::string Svg::document() const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{1}" height="{2}" viewBox="{0} 0 {1} {2}")"
        R"( font-family="sans-serif" font-size="13" fill="{3}">)"
        "\n<title>{4}</title>\n"
        R"(<rect x="{0}" width="{1}" height="{2}" fill="white"/>)"
        "\n{5}</svg>\n",
        x_, wide_, high_, ink, escaped(title_), marks_);
}

} // namespace texeldb::chart
