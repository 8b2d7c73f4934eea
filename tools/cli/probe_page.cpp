#include "base/text.hpp"
#include "chart/figure.hpp"
#include "console.hpp"
#include "probe_report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace texeldb::cli {
namespace {

constexpr std::string_view style =
    "body{font:16px/1.5 sans-serif;color:#222;background:#fff;max-width:960px;margin:2em auto;"
    "padding:0 1em}svg{display:block;max-width:100%;height:auto;margin:1em 0}"
    "td{padding:.15em 1em .15em 0;vertical-align:top}td:first-child{white-space:nowrap}"
    ".advice{background:#e8f2f8;border-left:4px solid #0072b2;padding:.8em 1em}";

std::string element(std::string_view tag, std::string_view text) {
    return fmt::format("<{0}>{1}</{0}>\n", tag, chart::escaped(text));
}

/// One of the two kinds of curve, for every storage.
std::string draw_costs(const ProbeReport& report, CostCurve StorageCurves::* kind,
                       const std::string& title, const std::string& unit, double (*shown)(double)) {
    std::vector<chart::Curve> curves;
    std::vector<double> sizes;
    for (const StorageCurves& measured : report.curves) {
        chart::Curve& curve = curves.emplace_back(chart::Curve{to_string(measured.storage)});
        for (const CostCurve::Point& point : (measured.*kind).points) {
            curve.x.push_back(static_cast<double>(point.bytes) / 1e6);
            curve.y.push_back(shown(point.seconds_per_read));
        }
        sizes.insert(sizes.end(), curve.x.begin(), curve.x.end());
    }
    chart::Scale across{.title = "table size (MB)", .log = true};
    across.fit(sizes);
    return chart::draw_curves({title, report.device.name}, across, {.title = unit, .log = true},
                              curves, "storage")
        .document();
}

constexpr double texel_side = 24;
constexpr double map_left = 44;
constexpr double map_top = 72;

double x_on_map(std::size_t texels) { return map_left + static_cast<double>(texels) * texel_side; }
double y_on_map(std::size_t texels) { return map_top + static_cast<double>(texels) * texel_side; }

/// A square that is darker the more it reads like a hit, and the labels of its row and column.
void draw_texel(chart::Svg& picture, const MissMap::Texel& texel) {
    constexpr std::string_view centred = R"(text-anchor="middle")";
    const double x = x_on_map(texel.x);
    const double y = y_on_map(texel.y);
    const double middle = x + texel_side / 2;
    picture.rectangle(x, y, texel_side, texel_side,
                      fmt::format(R"(fill="#0072b2" fill-opacity="{:.2f}" stroke="#ccc")",
                                  std::clamp(1 - texel.cost, 0.0, 1.0)),
                      fmt::format("({}, {}): {:.2f} of a miss", texel.x, texel.y, texel.cost));
    if (texel.y == 0 && texel.x % 2 == 0) {
        picture.text(middle, y - 6, std::to_string(texel.x), centred);
    }
    if (texel.x == 0) {
        picture.text(x - 40, y + 17, fmt::format("y = {}", texel.y));
    }
    if (texel.x == MissMap::missed_x && texel.y == 0) {
        picture.text(middle, y + 17, "X", R"(text-anchor="middle" fill="white")");
    } else if (texel.presence == Presence::unclear) {
        picture.text(middle, y + 17, "?", centred);
    }
}

std::string draw_map(const MissMap& map) {
    if (map.texels.empty()) {
        return element("p", fmt::format("{}: {}.", name_of(map), finding_of(map)));
    }
    const MissMap::Texel& last = map.texels.back();
    chart::Svg picture(name_of(map), 0, x_on_map(last.x + 2), y_on_map(last.y + 1) + 8);
    picture.text(map_left, 20, name_of(map), R"(font-size="17" font-weight="bold")");
    picture.text(map_left, 41, finding_of(map), R"(fill="#555")");
    for (const MissMap::Texel& texel : map.texels) {
        draw_texel(picture, texel);
    }
    return picture.document();
}

std::string levels_section(const ProbeReport& report) {
    std::string html =
        element("h2", "How big are the caches?") +
        element("p", "Random reads of 16-byte texels slow down each time the table outgrows a "
                     "cache. Throughput is that of the whole device; latency is that of one "
                     "work-item whose reads wait for one another.") +
        "<table>\n";
    for (const TextRow& row : level_rows(report)) {
        html += "<tr>" + element("td", row[0]) + element("td", row[1]) + element("td", row[2]) +
                "</tr>\n";
    }
    return html + "</table>\n" +
           draw_costs(report, &StorageCurves::throughput, "Throughput", "billion reads a second",
                      [](double seconds) { return 1e-9 / seconds; }) +
           draw_costs(report, &StorageCurves::latency, "Latency", "nanoseconds a read",
                      [](double seconds) { return 1e9 * seconds; });
}

std::string misses_section(const ProbeReport& report) {
    std::string html =
        element("h2", "What does a miss bring in?") +
        element("p", fmt::format("Just after a miss at texel ({}, 0), marked X, a dark texel reads "
                                 "as fast as a hit in the nearest cache, and a white one as slowly "
                                 "as another miss.",
                                 MissMap::missed_x));
    for (const MissMap& map : report.misses) {
        html += draw_map(map);
    }
    return html;
}

} // namespace

std::string to_html(const ProbeReport& report) {
    const DeviceInfo& device = report.device;
    const std::string title = "The caches of " + device.name;
    std::string html =
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n" +
        element("title", title) + element("style", style) + element("h1", title) +
        element("p", fmt::format(
                         "Measured by texeldb probe. The driver, {}, reports {} of cache.",
                         device.driver,
                         detail::format_bytes(static_cast<double>(device.reported_cache_bytes)))) +
        levels_section(report) + misses_section(report);
    for (const std::string& note : report.notes) {
        html += element("p", "Note: " + note);
    }
    return html + element("h2", "Advice") +
           fmt::format("<p class=\"advice\">{}</p>\n</html>\n", chart::escaped(advice_of(report)));
}

} // namespace texeldb::cli
