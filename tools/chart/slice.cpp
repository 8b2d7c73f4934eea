#include "chart/slice.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::chart {
namespace {

using detail::fail;
using detail::index_of_name;

std::vector<std::string> names_of(const std::vector<Axis>& axes) {
    std::vector<std::string> names(axes.size());
    std::ranges::transform(axes, names.begin(), &Axis::name);
    return names;
}

std::optional<std::size_t> find_named(const std::vector<Axis>& axes,
                                      std::initializer_list<std::string_view> names) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
        if (axes[i].nodes.size() > 1 &&
            std::ranges::count(names, detail::lower_case(axes[i].name)) != 0) {
            return i;
        }
    }
    return std::nullopt;
}

/// As a map is drawn where the names say how; otherwise as an array is, its last axis across.
std::vector<std::size_t> natural_axes(const std::vector<Axis>& axes) {
    const auto across = find_named(axes, {"x", "lon", "longitude"});
    const auto up = find_named(axes, {"y", "lat", "latitude"});
    if (across && up) {
        return {*across, *up};
    }
    std::vector<std::size_t> drawn;
    for (std::size_t i = axes.size(); i-- > 0 && drawn.size() < 2;) {
        if (axes[i].nodes.size() > 1) {
            drawn.push_back(i);
        }
    }
    return drawn.empty() ? std::vector<std::size_t>{0} : drawn;
}

std::vector<std::size_t> drawn_axes(const std::vector<Axis>& axes,
                                    const std::vector<std::string>& names) {
    if (names.empty()) {
        return natural_axes(axes);
    }
    std::vector<std::size_t> drawn;
    drawn.reserve(names.size());
    for (const std::string& name : names) {
        drawn.push_back(index_of_name(name, names_of(axes), "axis"));
    }
    if (drawn.size() != 1 && (drawn.size() != 2 || drawn[0] == drawn[1])) {
        fail(ErrorKind::usage, "--axes takes one axis for curves, or two different for a heat map");
    }
    return drawn;
}

void check_cut(const Axis& axis, double value) {
    if (!std::isfinite(value)) {
        fail(ErrorKind::usage, "--at takes a finite number for axis '{}', not {}", axis.name,
             value);
    }
    const auto [low, high] = std::ranges::minmax(breakpoints_of(axis));
    if ((axis.input ? axis.input->edge : axis.edge) == Edge::null &&
        (value < low || value > high)) {
        fail(ErrorKind::data, "--at {}={} is off the axis, which runs from {} to {}", axis.name,
             value, low, high);
    }
}

/// Unless they are named, curves show the channels that share the first one's unit.
std::vector<std::string> chosen_channels(const Table& table, std::vector<std::string> names,
                                         bool only_one) {
    const std::vector<std::string> all = table.value_names();
    for (const std::string& name : names) {
        index_of_name(name, all, "channel");
    }
    if (only_one && names.size() > 1) {
        fail(ErrorKind::usage, "a heat map or a family of curves shows one channel, not {}",
             names.size());
    }
    if (names.empty()) {
        std::ranges::copy_if(all, std::back_inserter(names), [&](const std::string& name) {
            return only_one ? name == all.front()
                            : table.column(name).unit() == table.column(all.front()).unit();
        });
    }
    return names;
}

bool is_log(const Slice& slice, const std::string& name, bool by_nature) {
    return std::ranges::count(slice.logs, name) != 0 ||
           (by_nature && std::ranges::count(slice.linears, name) == 0);
}

} // namespace

const std::vector<double>& breakpoints_of(const Axis& axis) {
    return axis.input ? axis.input->from : axis.nodes;
}

Slice::Slice(const Table& grid, const PlotOptions& options)
    : table(grid), drawn(drawn_axes(grid.definition().axes, options.axes)),
      channels(chosen_channels(grid, options.values, drawn.size() == 2 || is_family())),
      logs(options.log), linears(options.linear) {
    const std::vector<std::string> all = table.value_names();
    if (options.values.empty() && channels.size() < all.size()) {
        notes.push_back(fmt::format("showing {}; --values chooses among: {}",
                                    detail::join(channels), detail::join(all)));
    }

    const std::vector<Axis>& axes = table.definition().axes;
    for (const Axis& axis : axes) {
        fixed.push_back(breakpoints_of(axis)[breakpoints_of(axis).size() / 2]);
    }
    for (const auto& [name, value] : options.at) {
        const std::size_t axis = index_of_name(name, names_of(axes), "axis");
        check_cut(axes[axis], value);
        if (std::ranges::count(drawn, axis) != 0) {
            fail(ErrorKind::usage,
                 "axis '{}' is drawn, so --at cannot fix it; use --axes to draw "
                 "others",
                 axes[axis].name);
        }
        fixed[axis] = value;
    }

    std::vector<std::string> known = names_of(axes);
    std::ranges::copy(all, std::back_inserter(known));
    for (const auto* names : {&logs, &linears}) {
        for (const std::string& name : *names) {
            index_of_name(name, known, "axis or channel");
        }
    }
}

Scale Slice::axis_scale(std::size_t index) const {
    const Axis& axis = table.definition().axes[index];
    const bool log_by_nature = !axis.input &&
                               (axis.log || table.spacing(index) == Spacing::logarithmic) &&
                               std::ranges::min(axis.nodes) > 0;
    Scale scale{.title = title_of(axis.name, axis.unit),
                .log = is_log(*this, axis.name, log_by_nature),
                .time = axis.time};
    if (!scale.can_show(std::ranges::max(breakpoints_of(axis)))) {
        fail(ErrorKind::data, "axis '{}' has no node above zero, so it has no logarithmic scale",
             axis.name);
    }
    scale.fit(breakpoints_of(axis));
    if (scale.shows_dates()) {
        scale.title = axis.name;
    }
    return scale;
}

Scale Slice::value_scale() const {
    std::vector<std::string> titles;
    bool log = false;
    for (const std::string& name : channels) {
        titles.push_back(title_of(name, table.column(name).unit()));
        log = log ||
              is_log(*this, name, std::ranges::count(table.definition().log_channels, name) != 0);
    }
    return {.title = titles.size() <= 3 ? detail::join(titles)
                                        : title_of("value", table.column(channels[0]).unit()),
            .log = log};
}

Caption Slice::caption() const {
    const std::vector<Axis>& axes = table.definition().axes;
    std::vector<std::string> places;
    for (std::size_t i = 0; i < axes.size(); ++i) {
        if (std::ranges::count(drawn, i) == 0) {
            places.push_back(fmt::format("{} = {:.10g}{}{}", axes[i].name, fixed[i],
                                         axes[i].unit.empty() ? "" : " ", axes[i].unit));
        }
    }
    return {table.name(), fmt::format("{} interpolation{}{}", describe_method(table.definition()),
                                      places.empty() ? "" : " at ", detail::join(places))};
}

} // namespace texeldb::chart
