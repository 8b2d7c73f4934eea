#include "accessors/grid_writer.hpp"
#include "accessors/record_reader.hpp"
#include "base/text.hpp"

#include <cmath>

namespace texeldb::detail {
namespace {

CoordinateForm form_of(std::span<const CoordinateForm> forms, std::size_t axis) {
    return forms.empty() ? CoordinateForm::knot : forms[axis];
}

} // namespace

std::vector<std::string> grid_parameters(const TableData& table,
                                         std::span<const CoordinateForm> forms) {
    std::vector<std::string> parameters = key_parameters(table);
    for (std::size_t axis = 0; axis < table.definition.axes.size(); ++axis) {
        const bool is_knot = form_of(forms, axis) == CoordinateForm::knot;
        parameters.push_back(
            fmt::format("{} x{}", real_name(is_knot ? table.real_type() : Type::float64), axis));
    }
    return parameters;
}

/// Whether a float64 coordinate meets float32 knots there.
bool GridWriter::is_fine(std::size_t axis) const {
    return rules_.precision == Precision::f32 &&
           form_of(shape_.forms, axis) != CoordinateForm::knot;
}

bool GridWriter::snaps(std::size_t axis) const {
    return snaps_to_nodes(table_, axis, form_of(shape_.forms, axis));
}

void GridWriter::include_for_float64(std::size_t axis) {
    if (is_fine(axis) || snaps(axis)) {
        for (const char* file : {"accessors/search.cl", "accessors/real.cl", "accessors/axis.cl",
                                 "accessors/snap.cl"}) {
            out_.include(file, real_substitutions(Type::float64));
        }
    }
    if (is_fine(axis)) {
        out_.include("accessors/fine_axis.cl");
    }
}

void GridWriter::open_line(const std::string& function, const LineLayout& line, Edge edge) {
    out_.open("INLINE texeldb_line_{} {}(void)", real_, function);
    out_.line("texeldb_line_{0} line = texeldb_blank_line_{0}();", real_);
    write_search_fields(out_, "line.knots", line.knots, line.guide);
    out_.line("line.knots.end = {}u;", line.count);
    out_.line("line.first = {};", literal(line.first));
    out_.line("line.last = {};", literal(line.last));
    out_.line("line.clamps = {};", edge == Edge::clamp);
    out_.line("line.extrapolates = {};", edge == Edge::extrapolate);
    out_.line("line.wraps = {};", edge == Edge::wrap);
    out_.line("line.searched = {};", line.spacing == Spacing::uneven);
    if (line.spacing != Spacing::uneven && line.count > 1) {
        const bool in_logs = line.spacing == Spacing::logarithmic;
        const double from = in_logs ? std::log2(line.first) : line.first;
        const double to = in_logs ? std::log2(line.last) : line.last;
        out_.line("line.guess_log = {};", in_logs);
        out_.line("line.guess_from = {};", literal(from));
        out_.line("line.guess_scale = {};", literal((line.count - 1) / (to - from)));
    }
    if (line.steps) {
        out_.line("line.computed = true;");
        out_.line("line.even = {};", line.guess_is_close());
        out_.line("line.step_high = {};", literal((*line.steps)[0]));
        out_.line("line.step_low = {};", literal((*line.steps)[1]));
    }
}

void GridWriter::write_lines(std::size_t number) {
    const Axis& axis = rules_.axes[number];
    const AxisLayout& layout = nodes_.axes[number];
    include_for_float64(number);
    if (layout.input) {
        open_line(fmt::format("{}_input{}", prefix_, number), *layout.input, axis.input->edge);
        out_.line("return line;");
        out_.close();
    }
    open_line(fmt::format("{}_line{}", prefix_, number), layout.line, axis.edge);
    out_.line("line.period = {};", literal(table_.lattice.axes[number].period));
    out_.line("line.logarithmic = {};", axis.log);
    out_.line("line.lower_side_holds = {};", table_.lattice.axes[number].runs[0].lower_side_holds);
    out_.line("return line;");
    out_.close();
}

/// In a family, the key picks the first axis's run of knots.
void GridWriter::write_curve_search() {
    out_.line("bool found = true;");
    RecordReader slot(out_, "slot");
    write_slot_search(out_, layout_, "slot", slot);
    out_.line("cell.known = found;");
    out_.line("cell.curve.knots.first_root = slot;");
    out_.line("cell.curve.knots.begin = u32({});", slot.number(layout_.slots.begin));
    out_.line("cell.curve.knots.end = max(u32({}), 1u);", slot.number(layout_.slots.end));
    out_.line("cell.curve.lower_side_holds = {} != 0;",
              slot.number(layout_.slots.lower_side_holds));
    out_.line("cell.curve.first = texeldb_knot_{}(db, cell.curve, cell.curve.knots.begin);", real_);
    out_.line("cell.curve.last = texeldb_knot_{}(db, cell.curve, cell.curve.knots.end - 1);",
              real_);
}

/// With its curve, but not yet its spans.
void GridWriter::declare_cell() {
    out_.line("{}_cell cell;", prefix_);
    out_.line("cell.known = true;");
    out_.line("cell.curve = {}_line0();", prefix_);
    if (table_.keys) {
        write_curve_search();
    }
}

std::string GridWriter::line_of(std::size_t axis) const {
    return axis == 0 ? "cell.curve" : fmt::format("{}_line{}()", prefix_, axis);
}

/// The `texeldb_fine_nodes` of the first line that an axis's coordinate meets.
void GridWriter::declare_fine_nodes(std::size_t axis) {
    const AxisLayout& layout = nodes_.axes[axis];
    const AxisKnots& made = table_.lattice.axes[axis];
    const auto& listed = (layout.input ? *layout.input : layout.line).exact_knots;
    out_.line("const texeldb_fine_nodes nodes{} = {{{}, {}, {:d}, {}u}};", axis,
              real_literal(made.origin, Type::float64),
              real_literal(layout.input ? 0 : made.period, Type::float64), listed.has_value(),
              listed ? listed->first_word : 0);
}

void GridWriter::write_span(std::size_t axis) {
    const AxisLayout& layout = nodes_.axes[axis];
    std::string line = layout.input ? fmt::format("{}_input{}()", prefix_, axis) : line_of(axis);
    if (is_fine(axis)) {
        declare_fine_nodes(axis);
        line += fmt::format(", nodes{}", axis);
    }
    const std::string way = is_fine(axis) ? "fine" : real_;
    if (snaps(axis)) {
        out_.line("x{0} = texeldb_snap_{1}(db, {2}, x{0});", axis, way, line);
    }
    out_.line("cell.spans[{0}] = texeldb_locate_{1}(db, {2}, x{0});", axis, way, line);
    if (layout.input) {
        out_.line("cell.spans[{0}] = texeldb_locate_after_{1}(db, cell.spans[{0}], {2}u, {3});",
                  axis, real_, layout.input_values_word, line_of(axis));
    }
}

void GridWriter::write_locate() {
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        write_lines(axis);
    }
    out_.open("INLINE {0}_cell {0}_locate(TEXELDB db, {1})", prefix_,
              join(grid_parameters(table_, shape_.forms)));
    declare_cell();
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        write_span(axis);
    }
    out_.line("return cell;");
    out_.close();
}

} // namespace texeldb::detail
