#include "table/longitude.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace texeldb::detail {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

/// "Longitude (deg)" gives "longitude" and "deg".
std::pair<std::string, std::string> name_and_unit(const Axis& axis) {
    const std::string name = lower_case(axis.name);
    const std::size_t end = std::min(name.find_first_of(" _([°"), name.size());
    const std::size_t begin = std::min(name.find_first_not_of(" _([", end), name.size());
    const std::string rest = name.substr(begin, name.find_first_of(")]", begin) - begin);
    return {name.substr(0, end), axis.unit.empty() ? rest : lower_case(axis.unit)};
}

/// The node before the nodes' one jump of over half a turn, in the order given, or after it if
/// they descend. Either way it is the greatest of those that lie past the seam.
std::optional<double> before_jump(const std::vector<double>& nodes, double turn) {
    const auto jumps = [&](double a, double b) { return std::abs(a - b) > turn / 2; };
    const auto jump = std::ranges::adjacent_find(nodes, jumps);
    if (jump == nodes.end() || std::ranges::is_sorted(nodes) ||
        std::ranges::is_sorted(nodes, std::greater{}) ||
        std::adjacent_find(jump + 1, nodes.end(), jumps) != nodes.end()) {
        return std::nullopt;
    }
    return jump[0] > jump[1] ? nodes.back() : nodes.front();
}

} // namespace

double full_turn(const Axis& axis) {
    const auto [name, unit] = name_and_unit(axis);
    if (axis.log || axis.input || axis.time || axis.nodes.empty()) {
        return 0;
    }
    if (is_among(unit,
                 {"degrees_east", "degree_east", "degrees_e", "degree_e", "degreese", "degreee"})) {
        return 360;
    }
    if (!is_among(name, {"lon", "lng", "long", "longitude"})) {
        return 0;
    }
    if (is_among(unit, {"rad", "radian", "radians"})) {
        return 2 * std::numbers::pi;
    }
    // Without a unit, small numbers may be radians, and large ones are no angles.
    const auto [least, greatest] = std::ranges::minmax(axis.nodes);
    const double largest = std::max(-least, greatest);
    const bool in_degrees = unit.empty()
                                ? largest > 6.3 && largest <= 720
                                : unit.starts_with("deg") || unit.starts_with("°") || unit == "e";
    return in_degrees ? 360 : 0;
}

Meridians::Meridians(const Axis& axis) : turn_(full_turn(axis)) {
    if (turn_ == 0) {
        return;
    }
    std::vector<double> nodes = axis.nodes;
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    const double seam = turn_ - (nodes.back() - nodes.front());
    if (nodes.size() < 2 || seam < 0) {
        return;
    }
    // Each gap with the node before it, widest first. One that dwarfs the others is no cell.
    std::vector<std::pair<double, double>> gaps{{seam, nodes.back()}};
    for (std::size_t i = 1; i < nodes.size(); ++i) {
        gaps.emplace_back(nodes[i] - nodes[i - 1], nodes[i - 1]);
    }
    std::ranges::partial_sort(gaps, gaps.begin() + 2, std::greater{});
    const bool is_regional = gaps[0].first > 2.01 * gaps[1].first;
    const bool straddles = is_regional && nodes.size() > 2 && gaps[0].second != nodes.back();
    last_moved = straddles ? gaps[0].second : before_jump(axis.nodes, turn_);
    const bool has_two_names = nodes.back() >= turn_ / 2 || nodes.front() < -turn_ / 2;
    cycle =
        last_moved || (is_regional && gaps[0].second == nodes.back() && has_two_names) ? turn_ : 0;
}

} // namespace texeldb::detail
