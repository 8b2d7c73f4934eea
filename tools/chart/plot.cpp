#include "chart/plot.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "chart/slice.hpp"

#include <texeldb/database.hpp>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace texeldb::chart {
namespace {

constexpr std::size_t curve_samples = 1280;
constexpr std::size_t most_curves_unasked = 12;

Column repeated(const Column& column, std::size_t row, std::size_t count) {
    const std::size_t width = column.type().bytes();
    std::vector<std::byte> bytes(count * width);
    for (std::size_t i = 0; i < count; ++i) {
        std::ranges::copy(column.bytes().subspan(row * width, width), &bytes[i * width]);
    }
    return {column.name(), column.type(), SharedBytes::of(std::move(bytes)), column.dictionary()};
}

/// Asks the table itself, so that the picture shows what a lookup would answer.
class SliceSampler {
public:
    explicit SliceSampler(const Slice& slice)
        : slice_(slice), table_(Database(Pack(std::vector{slice.table}), {.device = "host"})
                                    .table(slice.table.name())) {}

    /// `points` has the coordinates on each drawn axis. In a family, `key_row` picks the curve.
    [[nodiscard]] std::vector<double> sample(const std::string& channel,
                                             const std::vector<std::vector<double>>& points,
                                             std::size_t key_row = 0) const {
        const std::size_t count = points.front().size();
        std::vector<Column> queries;
        for (const std::string& key : slice_.table.definition().key) {
            queries.push_back(repeated(slice_.table.column(key), key_row, count));
        }
        for (std::size_t axis = 0; axis < slice_.fixed.size(); ++axis) {
            const auto drawn = std::ranges::find(slice_.drawn, axis);
            queries.emplace_back(slice_.table.definition().axes[axis].name,
                                 drawn == slice_.drawn.end()
                                     ? std::vector(count, slice_.fixed[axis])
                                     : points[drawn - slice_.drawn.begin()]);
        }
        const Result result = table_.lookup(Queries(queries), {.columns = {channel}});
        const ColumnView answers = result.columns.front();
        std::vector<double> values(count);
        for (std::size_t i = 0; i < count; ++i) {
            values[i] = answers.is_null(i) ? NAN : answers.number(i);
        }
        return values;
    }

private:
    const Slice& slice_;
    OpenTable table_;
};

/// Even steps between the first and last breakpoint, and the breakpoints, where peaks are.
std::vector<double> sample_points(const Scale& scale, std::vector<double> breakpoints) {
    std::erase_if(breakpoints, [&](double x) { return !scale.can_show(x); });
    if (!breakpoints.empty()) {
        const auto [low, high] = std::ranges::minmax(breakpoints);
        for (std::size_t i = 1; i < curve_samples; ++i) {
            const double x = scale.value_at(static_cast<double>(i) / curve_samples);
            if (x > low && x < high) {
                breakpoints.push_back(x);
            }
        }
    }
    std::ranges::sort(breakpoints);
    return breakpoints;
}

std::string plot_channels(const Slice& slice, const SliceSampler& sampler) {
    const Scale across = slice.axis_scale(slice.drawn[0]);
    const std::vector<double> x =
        sample_points(across, breakpoints_of(slice.table.definition().axes[slice.drawn[0]]));
    std::vector<Curve> curves;
    curves.reserve(slice.channels.size());
    for (const std::string& channel : slice.channels) {
        curves.push_back({channel, x, sampler.sample(channel, {x})});
    }
    return draw_curves(slice.caption(), across, slice.value_scale(), curves, "").document();
}

/// The curves of a family, in the order of their first rows.
struct Family {
    explicit Family(const Table& table) {
        std::unordered_map<std::string, std::size_t> index_of_label;
        std::vector<std::string> parts(table.definition().key.size());
        for (std::size_t row = 0; row < table.rows(); ++row) {
            for (std::size_t i = 0; i < parts.size(); ++i) {
                parts[i] = table.column(table.definition().key[i]).format(row);
            }
            const auto [entry, fresh] =
                index_of_label.try_emplace(detail::join(parts, ","), labels.size());
            if (fresh) {
                labels.push_back(entry->first);
                first_rows.push_back(row);
                breakpoints.emplace_back();
            }
            breakpoints[entry->second].push_back(table.definition().axes[0].nodes[row]);
        }
    }

    std::vector<std::string> labels;
    std::vector<std::size_t> first_rows;
    std::vector<std::vector<double>> breakpoints;
};

std::string plot_family(const Slice& slice, const SliceSampler& sampler,
                        std::vector<std::string> keys, std::vector<std::string>& notes) {
    const Family family(slice.table);
    Caption caption = slice.caption();
    if (keys.empty()) {
        keys = family.labels;
        if (keys.size() > most_curves_unasked) {
            keys.resize(most_curves_unasked);
            const std::string shown =
                fmt::format("the first {} of {} curves", keys.size(), family.labels.size());
            caption.subtitle += "; " + shown;
            notes.push_back(fmt::format("showing {}; --key chooses others", shown));
        }
    }

    std::vector<std::size_t> chosen;
    std::vector<double> all_breakpoints;
    for (const std::string& key : keys) {
        chosen.push_back(detail::index_of_name(key, family.labels, "curve"));
        std::ranges::copy(family.breakpoints[chosen.back()], std::back_inserter(all_breakpoints));
    }
    Scale across = slice.axis_scale(0);
    across.fit(all_breakpoints);

    std::vector<Curve> curves;
    for (const std::size_t i : chosen) {
        const std::vector<double> x = sample_points(across, family.breakpoints[i]);
        curves.push_back(
            {family.labels[i], x, sampler.sample(slice.channels[0], {x}, family.first_rows[i])});
    }
    return draw_curves(caption, across, slice.value_scale(), curves,
                       detail::join(slice.table.definition().key, ","))
        .document();
}

std::string plot_heat_map(const Slice& slice, const SliceSampler& sampler) {
    const Scale across = slice.axis_scale(slice.drawn[0]);
    const Scale up = slice.axis_scale(slice.drawn[1]);
    std::vector<std::vector<double>> centres(2);
    for (std::size_t row = 0; row < HeatMap::rows; ++row) {
        for (std::size_t column = 0; column < HeatMap::columns; ++column) {
            centres[0].push_back(
                across.value_at((static_cast<double>(column) + 0.5) / HeatMap::columns));
            centres[1].push_back(up.value_at((static_cast<double>(row) + 0.5) / HeatMap::rows));
        }
    }
    return draw_heat_map(slice.caption(), across, up, slice.value_scale(),
                         {sampler.sample(slice.channels[0], centres)})
        .document();
}

} // namespace

Plot plot(const Table& table, const PlotOptions& options) {
    if (table.kind() != TableKind::grid) {
        detail::fail(
            ErrorKind::data,
            "only grids and curves can be drawn, and table '{}' is neither; pack it with --axes",
            table.name());
    }
    const Slice slice(table, options);
    if (!options.keys.empty() && !slice.is_family()) {
        detail::fail(ErrorKind::usage,
                     "--key picks from a family of curves, and table '{}' has no key",
                     table.name());
    }

    const SliceSampler sampler(slice);
    Plot picture{.notes = slice.notes};
    if (slice.is_family()) {
        picture.svg = plot_family(slice, sampler, options.keys, picture.notes);
    } else if (slice.drawn.size() == 1) {
        picture.svg = plot_channels(slice, sampler);
    } else {
        picture.svg = plot_heat_map(slice, sampler);
    }
    return picture;
}

} // namespace texeldb::chart
