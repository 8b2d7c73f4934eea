#include "accessors/grid_writer.hpp"
#include "accessors/record_reader.hpp"
#include "base/text.hpp"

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

void GridWriter::start_line(const std::string& name, Edge edge) {
    out_.open("INLINE texeldb_line_{} {}_{}(TEXELDB db)", real_, prefix_, name);
    out_.line("texeldb_line_{0} line = texeldb_blank_line_{0}();", real_);
    out_.line("line.clamps = {};", edge == Edge::clamp);
    out_.line("line.extrapolates = {};", edge == Edge::extrapolate);
    out_.line("line.wraps = {};", edge == Edge::wrap);
}

/// `name` is that of its function, and of its quantities.
void GridWriter::open_line(const std::string& name, const LineLayout& line, Edge edge) {
    start_line(name, edge);
    write_search_fields(out_, head_, "line.knots", name, line.knots);
    out_.line("line.knots_word = {};", head_(name + ".knots"));
    out_.line("line.knot_stride = {};", line.knots_in_nodes.value_or(line.knots).stride);
    for (const char* field : {".first", ".last", ".guess_from", ".guess_scale"}) {
        out_.line("line{} = {};", field, head_(name + field));
    }
    out_.line("line.searched = {};", table_.keys ? "true" : head_(name + ".searched") + " != 0");
    out_.line("line.guess_log = {} != 0;", head_(name + ".guess_log"));
    if (line.steps && !layout_.is_portable()) {
        out_.line("line.computed = true;");
        out_.line("line.even = {};", line.guess_is_close());
        out_.line("line.step_high = {};", literal((*line.steps)[0]));
        out_.line("line.step_low = {};", literal((*line.steps)[1]));
    }
}

void GridWriter::close_line() {
    out_.line("return line;");
    out_.close();
}

/// Whether the axis gets a second, quick way, which a portable header takes if the row says so.
bool GridWriter::may_be_even(std::size_t axis) const {
    return layout_.is_portable() && !table_.keys && !nodes_.axes[axis].input;
}

void GridWriter::write_even_line(std::size_t number) {
    const Axis& axis = rules_.axes[number];
    const std::string name = fmt::format("even{}", number);
    start_line(name, axis.edge);
    for (const char* field : {".first", ".last", ".guess_scale", ".step_high", ".step_low"}) {
        out_.line("line{} = {};", field, head_(name + field));
    }
    out_.line("line.guess_from = line.first;");
    out_.line("line.computed = true;");
    out_.line("line.even = true;");
    out_.line("line.knots.end = {};", head_(name + ".count"));
    out_.line("line.logarithmic = {};", axis.log);
    if (axis.edge == Edge::wrap) {
        out_.line("line.period = {};", head_("period", number));
    }
    out_.open("if (!STRICT_FLOATS)"); // Knots are then never computed.
    out_.line("line.knots_word = {};", head_(fmt::format("line{}.knots", number)));
    out_.line("line.knot_stride = {};", nodes_.axes[number].line.knots.stride);
    out_.close();
    close_line();
}

void GridWriter::write_lines(std::size_t number) {
    const Axis& axis = rules_.axes[number];
    const AxisLayout& layout = nodes_.axes[number];
    include_for_float64(number);
    if (layout.input) {
        open_line(fmt::format("input{}", number), *layout.input, axis.input->edge);
        close_line();
    }
    open_line(fmt::format("line{}", number), layout.line, axis.edge);
    out_.line("line.period = {};", head_("period", number));
    out_.line("line.logarithmic = {};", axis.log);
    out_.line("line.lower_side_holds = {} != 0;", head_("lower_side_holds", number));
    close_line();
    if (may_be_even(number)) {
        write_even_line(number);
    }
}

/// In a family, the key picks the first axis's run of knots.
void GridWriter::write_curve_search() {
    out_.line("bool found = true;");
    RecordReader slot(out_, head_, "slot");
    write_slot_search(out_, head_, layout_, "slot", slot);
    out_.line("cell.known = found;");
    out_.line("cell.curve.knots.first_root = slot;");
    out_.line("cell.curve.knots.begin = u32({});", slot.number(layout_.slots.begin));
    out_.line("cell.curve.knots.end = max(u32({}), 1u);", slot.number(layout_.slots.end));
    out_.line("cell.curve.lower_side_holds = {} != 0;",
              slot.number(layout_.slots.lower_side_holds));
    const std::string key = unsigned_type(size_of(table_.real_type()));
    out_.line("cell.curve.first = as_{}({}({}));", real_, key,
              slot.number(layout_.slots.first_knot));
    out_.line("cell.curve.last = as_{}({}({}));", real_, key, slot.number(layout_.slots.last_knot));
}

/// With its curve, but not yet its spans.
void GridWriter::declare_cell() {
    out_.line("{}_cell cell;", prefix_);
    out_.line("cell.known = true;");
    out_.line("cell.curve = {}_line0(db);", prefix_);
    if (table_.keys) {
        write_curve_search();
    }
}

std::string GridWriter::line_of(std::size_t axis) const {
    return table_.keys ? "cell.curve" : fmt::format("{}_line{}(db)", prefix_, axis);
}

/// The `texeldb_fine_nodes` of the first line that an axis's coordinate meets.
void GridWriter::declare_fine_nodes(std::size_t axis) {
    out_.line("const texeldb_fine_nodes nodes{} = {{{}, {}, {}}};", axis,
              head_("exact_origin", axis), head_("exact_period", axis), head_("exact_knots", axis));
}

void GridWriter::write_span(std::size_t axis, const std::string& main_line) {
    const bool has_input = nodes_.axes[axis].input.has_value();
    std::string line = has_input ? fmt::format("{}_input{}(db)", prefix_, axis) : main_line;
    line += is_fine(axis) ? fmt::format(", nodes{}", axis) : "";
    const std::string way = is_fine(axis) ? "fine" : real_;
    if (snaps(axis)) {
        out_.line("x{0} = texeldb_snap_{1}(db, {2}, x{0});", axis, way, line);
    }
    out_.line("cell.spans[{0}] = texeldb_locate_{1}(db, {2}, x{0});", axis, way, line);
    if (has_input) {
        out_.line("cell.spans[{0}] = texeldb_locate_after_{1}(db, cell.spans[{0}], {2}, {3});",
                  axis, real_, head_("input_values", axis), main_line);
    }
}

/// A batch kernel has a loop over its points, which a CPU's compiler makes better vectors of.
bool GridWriter::locates_axes_together() const {
    const auto is_plain = [](const Axis& axis) {
        return !axis.input && !axis.log && axis.edge != Edge::extrapolate;
    };
    const auto is_even = [](const AxisLayout& axis) {
        return axis.line.guess_is_close() && axis.line.count > 1;
    };
    return shape_.for_users && !layout_.is_portable() && rules_.precision == Precision::f32 &&
           axes_ > 1 && axes_ <= 4 && std::ranges::all_of(rules_.axes, is_plain) &&
           std::ranges::all_of(nodes_.axes, is_even) &&
           std::ranges::all_of(table_.lattice.axes,
                               [](const auto& axis) { return axis.period == 0; });
}

void GridWriter::write_spans_together() {
    std::vector<std::string> lines;
    std::vector<std::string> coordinates;
    for (std::size_t lane = 0; lane < 4; ++lane) {
        lines.push_back(line_of(lane % axes_));
        coordinates.push_back(fmt::format("x{}", lane % axes_));
    }
    out_.line("const texeldb_line_float lines[4] = {{{}}};", join(lines));
    out_.line("const texeldb_four_spans four = texeldb_locate_four(lines, (float4)({}));",
              join(coordinates));
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        out_.line("cell.spans[{0}] = four.of[{0}];", axis);
    }
}

void GridWriter::write_locate(bool hinted) {
    const bool together = locates_axes_together();
    if (together) {
        out_.include("accessors/even_axes.cl");
    }
    out_.open("INLINE {0}_cell {0}_locate{1}(TEXELDB db, {2}{3})", prefix_, hinted ? "_near" : "",
              join(grid_parameters(table_, shape_.forms)),
              hinted ? ", " + position_type(table_) + " hint" : "");
    declare_cell();
    if (together) {
        out_.line("#if ON_CPU");
        write_spans_together();
        out_.line("#else");
    }
    write_spans(hinted);
    if (together) {
        out_.line("#endif");
    }
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        if (moves_onto_nodes(rules_, axis)) {
            out_.line("cell.spans[{0}] = texeldb_onto_node_{1}(cell.spans[{0}], {2});", axis, real_,
                      way_onto_node(rules_.method_of(axis)));
        }
    }
    out_.line("return cell;");
    out_.close();
}

void GridWriter::write_spans(bool hinted) {
    // Before any branch, so that these fetches overlap.
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        if (may_be_even(axis)) {
            out_.line("const texeldb_line_{0} even{1} = {2}_even{1}(db);", real_, axis, prefix_);
        }
        if (is_fine(axis)) {
            declare_fine_nodes(axis);
        }
    }
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        if (may_be_even(axis)) {
            out_.open("if (even{}.knots.end > 1)", axis);
            write_span(axis, fmt::format("even{}", axis));
            out_.close();
            out_.line("else");
        }
        out_.open("");
        write_span(axis, hinted ? fmt::format("texeldb_hinted_{}({}, {})", real_, line_of(axis),
                                              hint_for(axis))
                                : line_of(axis));
        out_.close();
    }
}

} // namespace texeldb::detail
