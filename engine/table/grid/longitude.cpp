#include "table/grid/longitude.hpp"

#include "base/conventions.hpp"
#include "table/grid/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace texeldb::detail {
namespace {

/// The runs of letters, in lower case. A degree sign is "deg".
std::vector<std::string> words_of(const std::string& text) {
    std::vector<std::string> words(1);
    for (const char c : lower_case(replace_all(text, "°", " deg "))) {
        if (c >= 'a' && c <= 'z') {
            words.back() += c;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    return words;
}

bool mentions(const std::string& text, std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(words_of(text),
                               [&](const std::string& word) { return is_one_of(word, wanted); });
}

bool is_named_longitude(const std::string& name) {
    // "long" is also an ordinary word, as in long_wave.
    const auto is_plain = [](const std::string& word) {
        return is_one_of(word, {"", "long", "deg", "degrees", "dd", "rad"});
    };
    return mentions(name, {"lon", "lng", "longitude"}) ||
           (mentions(name, {"long"}) && std::ranges::all_of(words_of(name), is_plain));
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
    if (axis.log || axis.input || axis.time || axis.nodes.empty()) {
        return 0;
    }
    const std::size_t bracket = std::min(axis.name.find_first_of("(["), axis.name.size());
    const std::string unit = axis.unit.empty() ? axis.name.substr(bracket) : axis.unit;
    if (is_degrees_east(unit)) {
        return 360;
    }
    if (!is_named_longitude(axis.name.substr(0, bracket))) {
        return 0;
    }
    const std::string told = axis.name + " " + unit;
    if (mentions(told, {"rad", "radian", "radians"})) {
        return 2 * std::numbers::pi;
    }
    if (mentions(told, {"deg", "degree", "degrees", "dege", "dd", "e", "east"})) {
        return 360;
    }
    // Without a unit, small numbers may be radians, and large ones are no angles.
    const auto [least, greatest] = std::ranges::minmax(axis.nodes);
    const double largest = std::max(-least, greatest);
    return unit.empty() && largest > 6.3 && largest <= 720 ? 360 : 0;
}

Meridians::Meridians(const Axis& axis, bool is_family) : turn_(full_turn(axis)) {
    if (turn_ == 0) {
        return;
    }
    const std::vector<double> nodes = distinct(axis.nodes);
    const double seam = turn_ - (nodes.back() - nodes.front());
    if (nodes.size() < 2 || seam < 0) {
        return;
    }
    std::vector<std::pair<double, double>> gaps; // Each with the node before it, widest first.
    for (std::size_t i = 1; i < nodes.size(); ++i) {
        gaps.emplace_back(nodes[i] - nodes[i - 1], nodes[i - 1]);
    }
    std::ranges::sort(gaps, std::greater{});
    // A region that straddles the seam has an ordinary cell there, and one hole that is no cell.
    const auto dwarfs = [](double gap, double cell) { return gap > 2.01 * cell; };
    const bool straddles = gaps.size() > (seam == 0 ? 2 : 1) && !dwarfs(seam, gaps[1].first) &&
                           dwarfs(gaps[0].first, std::max(gaps[1].first, seam));
    if (straddles) {
        last_moved = gaps[0].second;
    } else if (!is_family) {
        last_moved = before_jump(axis.nodes, turn_);
    }
    cycle = last_moved || dwarfs(seam, gaps[0].first) ? turn_ : 0;
}

} // namespace texeldb::detail
