#include "chart/plot.hpp"
#include "base/text.hpp"
#include "console.hpp"
#include "shared_flags.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace texeldb::cli {
namespace {

std::pair<std::string, double> parse_cut(const std::string& text) {
    const std::size_t equals = text.rfind('=');
    const char* end = text.data() + text.size();
    double value = NAN;
    if (equals == std::string::npos ||
        std::from_chars(text.data() + equals + 1, end, value).ptr != end || !std::isfinite(value)) {
        fail(ErrorKind::usage, "--at takes AXIS=NUMBER, not '{}'", text);
    }
    return {text.substr(0, equals), value};
}

chart::PlotOptions plot_options(const Arguments& arguments) {
    chart::PlotOptions options{.values = list_of(arguments, "values"),
                               .axes = list_of(arguments, "axes"),
                               .keys = arguments.all("key"),
                               .log = list_of(arguments, "log"),
                               .linear = list_of(arguments, "linear")};
    std::ranges::transform(list_of(arguments, "at"), std::back_inserter(options.at), parse_cut);
    return options;
}

void plot(const Arguments& arguments) {
    const std::string output = output_file(arguments);
    const std::string suffix =
        detail::lower_case(std::filesystem::path(output).extension().string());
    if (!suffix.empty() && suffix != ".svg") {
        fail(ErrorKind::usage, "the picture is SVG, so name it .svg, not {}", suffix);
    }
    const Pack pack = Pack::open(arguments.operands().front());
    const chart::Plot picture = chart::plot(chosen_table(pack, arguments), plot_options(arguments));
    tell_notes(picture.notes);
    print_to(output, picture.svg);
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
