#include "base/text.hpp"
#include "columns.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "shared_flags.hpp"
#include "slice.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace texeldb::cli {
namespace {

constexpr std::size_t curve_samples = 1280;
constexpr std::size_t most_curves_unasked = 12;

/// Asks the table itself, so that the picture shows what a lookup would answer.
class SliceSampler {
public:
    SliceSampler(const Pack& pack, const Slice& slice)
        : slice_(slice), table_(Database(pack, {.device = "host"}).table(slice.table.name())) {}

    /// `points` has the coordinates on each drawn axis. In a family, `key_row` picks the curve.
    [[nodiscard]] std::vector<double> sample(const std::string& channel,
                                             const std::vector<std::vector<double>>& points,
                                             std::size_t key_row = 0) const {
        const std::size_t count = points.front().size();
        std::vector<Column> queries;
        for (const std::string& key : slice_.table.definition().key) {
            queries.push_back(
                gather(slice_.table.column(key), count, [&](std::size_t) { return key_row; }));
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
std::vector<double> sample_points(const chart::Scale& scale, std::vector<double> breakpoints) {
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
    const chart::Scale across = slice.axis_scale(slice.drawn[0]);
    const std::vector<double> x =
        sample_points(across, breakpoints_of(slice.table.definition().axes[slice.drawn[0]]));
    std::vector<chart::Curve> curves;
    curves.reserve(slice.channels.size());
    for (const std::string& channel : slice.channels) {
        curves.push_back({channel, x, sampler.sample(channel, {x})});
    }
    return chart::draw_curves(slice.caption(), across, slice.value_scale(), curves, "").document();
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
                        std::vector<std::string> keys) {
    const Family family(slice.table);
    chart::Caption caption = slice.caption();
    if (keys.empty()) {
        keys = family.labels;
        if (keys.size() > most_curves_unasked) {
            keys.resize(most_curves_unasked);
            const std::string shown = fmt::format("the first {} of {}", keys.size(),
                                                  counted(family.labels.size(), "curve"));
            caption.subtitle += "; " + shown;
            tell_notes({fmt::format("showing {}; --key chooses others", shown)});
        }
    }

    std::vector<std::size_t> chosen;
    std::vector<double> all_breakpoints;
    for (const std::string& key : keys) {
        chosen.push_back(detail::index_of_name(key, family.labels, "curve"));
        std::ranges::copy(family.breakpoints[chosen.back()], std::back_inserter(all_breakpoints));
    }
    chart::Scale across = slice.axis_scale(0);
    across.fit(all_breakpoints);

    std::vector<chart::Curve> curves;
    for (const std::size_t i : chosen) {
        const std::vector<double> x = sample_points(across, family.breakpoints[i]);
        curves.push_back(
            {family.labels[i], x, sampler.sample(slice.channels[0], {x}, family.first_rows[i])});
    }
    return chart::draw_curves(caption, across, slice.value_scale(), curves,
                              detail::join(slice.table.definition().key, ","))
        .document();
}

std::string plot_heat_map(const Slice& slice, const SliceSampler& sampler) {
    const chart::Scale across = slice.axis_scale(slice.drawn[0]);
    const chart::Scale up = slice.axis_scale(slice.drawn[1]);
    std::vector<std::vector<double>> centres(2);
    for (std::size_t row = 0; row < chart::HeatMap::rows; ++row) {
        for (std::size_t column = 0; column < chart::HeatMap::columns; ++column) {
            centres[0].push_back(
                across.value_at((static_cast<double>(column) + 0.5) / chart::HeatMap::columns));
            centres[1].push_back(
                up.value_at((static_cast<double>(row) + 0.5) / chart::HeatMap::rows));
        }
    }
    return chart::draw_heat_map(slice.caption(), across, up, slice.value_scale(),
                                {sampler.sample(slice.channels[0], centres)})
        .document();
}

void plot(const Arguments& arguments) {
    const std::string output = output_file(arguments);
    const std::string suffix =
        detail::lower_case(std::filesystem::path(output).extension().string());
    if (!suffix.empty() && suffix != ".svg") {
        fail(ErrorKind::usage, "the picture is SVG, so name it .svg, not {}", suffix);
    }
    const Pack pack = Pack::open(arguments.operands().front());
    const Table& table = chosen_table(pack, arguments);
    if (table.kind() != TableKind::grid) {
        fail(ErrorKind::data,
             "only grids and curves can be drawn, and table '{}' is neither; "
             "pack it with --axes",
             table.name());
    }
    if (arguments.has("key") && !is_family(table)) {
        fail(ErrorKind::usage, "--key picks from a family of curves, and table '{}' has no key",
             table.name());
    }

    const Slice slice(table, arguments);
    const SliceSampler sampler(pack, slice);
    if (is_family(table)) {
        print_to(output, plot_family(slice, sampler, arguments.all("key")));
    } else if (slice.drawn.size() == 1) {
        print_to(output, plot_channels(slice, sampler));
    } else {
        print_to(output, plot_heat_map(slice, sampler));
    }
}

} // namespace

Command plot_command() {
    return {
        .name = "plot",
        .summary = "Draw a curve, a family of curves or a slice of a grid as SVG",
        .operands = {"PACK"},
        .about = "The picture shows what lookups answer, so it tells whether a file was read the "
                 "right way up. Needs no device.",
        .groups = {{"Picture",
                    {table_flag(),
                     {"values", "A,B", "the channel to show; curves may show several", true},
                     {"axes", "ACROSS[,UP]",
                      "one axis for curves, two for a heat map (default: x and y, or longitude "
                      "and latitude, or else the last axis across and the one before it up)"},
                     {"at", "AXIS=NUMBER",
                      "where to cut an axis that is not drawn (default: at its middle node)", true},
                     {"key", "VALUE[,VALUE]",
                      "a curve of a family, by the values of its key; repeat it for more", true},
                     {"log", "NAME,...", "give these axes or channels a logarithmic scale", true},
                     {"linear", "NAME,...",
                      "give them a linear scale, although the table has them logarithmic", true},
                     output_flag()}}},
        .examples = {"texeldb plot lead.texel --log energy,mu -o lead.svg",
                     "texeldb plot field.texel --values By --axes z,x --at y=0 -o field.svg"},
        .run = plot,
    };
}

} // namespace texeldb::cli
