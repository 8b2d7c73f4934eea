#include "base/text.hpp"
#include "chart/plot.hpp"
#include "core.hpp"

#include <nanobind/stl/pair.h>

namespace texeldb::python {
namespace {

/// Where on each axis a grid's first rows lie. It reads no other nodes, however many there are.
std::vector<Column> first_coordinates(const Table& table, std::size_t rows) {
    std::vector<Column> columns;
    std::size_t stride = table.rows();
    for (const Axis& axis : table.definition().axes) {
        stride /= axis.nodes.size();
        std::vector<double> nodes(std::min(rows, table.rows()));
        for (std::size_t row = 0; row < nodes.size(); ++row) {
            nodes[row] = axis.nodes[row / stride % axis.nodes.size()];
        }
        const std::vector<float> narrow(nodes.begin(), nodes.end());
        const bool is_narrow =
            axis.precision == Precision::f32 && std::ranges::equal(narrow, nodes);
        const Column column = is_narrow ? Column(axis.name, narrow) : Column(axis.name, nodes);
        columns.push_back(column.with_unit(axis.unit));
    }
    return columns;
}

/// A curve's key, from an array of one value for each of its columns.
std::string label_of(const Arrays& key) {
    std::vector<std::string> parts(key.size());
    std::ranges::transform(key, parts.begin(),
                           [](const Array* part) { return part->view.format(0); });
    return texeldb::detail::join(parts, ",");
}

nb::tuple plot(const Table& table, const std::vector<std::string>& values,
               const std::vector<std::string>& axes,
               const std::vector<std::pair<std::string, double>>& at,
               const std::vector<Arrays>& keys, const std::vector<std::string>& log,
               const std::vector<std::string>& linear) {
    chart::PlotOptions options{
        .values = values, .axes = axes, .at = at, .log = log, .linear = linear};
    std::ranges::transform(keys, std::back_inserter(options.keys), label_of);
    const chart::Plot picture = Watch().run([&] { return chart::plot(table, options); }, 0);
    return nb::make_tuple(lenient_text(picture.svg), lenient_texts(picture.notes));
}

} // namespace

void bind_showing(nb::module_& module) {
    module.def("first_coordinates", first_coordinates);
    module.def("plot", plot);
}

} // namespace texeldb::python
