#include "accessors/grid_accessors.hpp"

#include "accessors/record_reader.hpp"
#include "base/text.hpp"
#include "table/grid/spline.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
namespace {

std::string method_file(const TableDefinition& rules) {
    if (is_smooth(rules.method)) {
        return rules.axes.size() == 1 ? "accessors/method_hermite.cl"
                                      : "accessors/method_spline.cl";
    }
    return "accessors/method_" + to_string(rules.method) + ".cl";
}

CoordinateForm form_of(std::span<const CoordinateForm> forms, std::size_t axis) {
    return forms.empty() ? CoordinateForm::knot : forms[axis];
}

class GridAccessorWriter {
public:
    GridAccessorWriter(SourceWriter& out, const TableLayout& layout, const std::string& prefix,
                       const GridShape& shape)
        : out_(out), layout_(layout), table_(layout.data()), rules_(table_.definition),
          nodes_(layout.nodes), prefix_(prefix), shape_(shape),
          real_(real_name(table_.real_type())), axes_(rules_.axes.size()),
          fetches_(node_fetches(layout)), unit_(unsigned_type(fetches_.bytes)) {}

    void write() {
        include_shared_code();
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            write_lines(axis);
        }
        write_locate();
        write_fetch();
        write_sample();
        for (const std::size_t inverse : shape_.inverses) {
            write_inverse(inverse);
        }
        if (shape_.prefetches) {
            write_index_prefetch();
            write_node_prefetch();
        }
    }

private:
    [[nodiscard]] std::string literal(double value) const {
        return real_literal(value, table_.real_type());
    }

    void include_for_grid(std::string_view file, Substitutions more = {}) {
        std::ranges::copy(real_substitutions(table_.real_type()), std::back_inserter(more));
        more.emplace_back("$GRID", prefix_);
        more.emplace_back("$AXES", std::to_string(axes_));
        out_.include(file, more);
    }

    /// Whether a float64 coordinate meets float32 knots there.
    [[nodiscard]] bool is_fine(std::size_t axis) const {
        return rules_.precision == Precision::f32 &&
               form_of(shape_.forms, axis) != CoordinateForm::knot;
    }

    [[nodiscard]] bool snaps(std::size_t axis) const {
        return snaps_to_nodes(table_, axis, form_of(shape_.forms, axis));
    }

    void include_for_float64(std::size_t axis) {
        if (is_fine(axis) || snaps(axis)) {
            for (const char* file : {"accessors/search.cl", "accessors/real.cl",
                                     "accessors/axis.cl", "accessors/snap.cl"}) {
                out_.include(file, real_substitutions(Type::float64));
            }
        }
        if (is_fine(axis)) {
            out_.include("accessors/fine_axis.cl");
        }
    }

    void include_shared_code() {
        if (table_.keys && table_.keys->hash) {
            out_.include("accessors/hash.cl");
        }
        for (const char* file : {"accessors/search.cl", "accessors/real.cl", "accessors/axis.cl",
                                 "accessors/blend.cl"}) {
            include_for_grid(file);
        }
        include_for_grid(method_file(rules_),
                         {{"$TAME", table_.lattice.is_tame ? "true" : "false"},
                          {"$MONOTONE", rules_.method == Method::pchip ? "true" : "false"}});
    }

    void open_line(const std::string& function, const LineLayout& line, Edge edge) {
        out_.open("TEXELDB_INLINE texeldb_line_{} {}(void)", real_, function);
        out_.line("texeldb_line_{} line = {{{{0}}}};", real_);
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

    void close_line() {
        out_.line("return line;");
        out_.close();
    }

    void write_lines(std::size_t number) {
        const Axis& axis = rules_.axes[number];
        const AxisLayout& layout = nodes_.axes[number];
        include_for_float64(number);
        if (layout.input) {
            open_line(fmt::format("{}_input{}", prefix_, number), *layout.input, axis.input->edge);
            close_line();
        }
        open_line(fmt::format("{}_line{}", prefix_, number), layout.line, axis.edge);
        out_.line("line.period = {};", literal(table_.lattice.axes[number].period));
        out_.line("line.logarithmic = {};", axis.log);
        out_.line("line.lower_side_holds = {};",
                  table_.lattice.axes[number].runs[0].lower_side_holds);
        close_line();
    }

    /// In a family, the key picks the first axis's run of knots.
    void write_curve_search() {
        out_.line("bool found = true;");
        RecordReader slot(out_, "slot");
        write_slot_search(out_, layout_, "slot", slot);
        out_.line("cell.known = found;");
        out_.line("cell.curve.knots.first_root = slot;");
        out_.line("cell.curve.knots.begin = (uint){};", slot.number(layout_.slots.begin));
        out_.line("cell.curve.knots.end = max((uint){}, 1u);", slot.number(layout_.slots.end));
        out_.line("cell.curve.lower_side_holds = {} != 0;",
                  slot.number(layout_.slots.lower_side_holds));
        out_.line("cell.curve.first = texeldb_knot_{}(db, cell.curve, cell.curve.knots.begin);",
                  real_);
        out_.line("cell.curve.last = texeldb_knot_{}(db, cell.curve, cell.curve.knots.end - 1);",
                  real_);
    }

    /// With its curve, but not yet its spans.
    void declare_cell() {
        out_.line("{}_cell cell;", prefix_);
        out_.line("cell.known = true;");
        out_.line("cell.curve = {}_line0();", prefix_);
        if (table_.keys) {
            write_curve_search();
        }
    }

    [[nodiscard]] std::string line_of(std::size_t axis) const {
        return axis == 0 ? "cell.curve" : fmt::format("{}_line{}()", prefix_, axis);
    }

    /// The `texeldb_fine_nodes` of the first line that an axis's coordinate meets.
    void declare_fine_nodes(std::size_t axis) {
        const AxisLayout& layout = nodes_.axes[axis];
        const AxisKnots& made = table_.lattice.axes[axis];
        const auto& listed = (layout.input ? *layout.input : layout.line).exact_knots;
        out_.line("const texeldb_fine_nodes nodes{} = {{{}, {}, {:d}, {}u}};", axis,
                  real_literal(made.origin, Type::float64),
                  real_literal(layout.input ? 0 : made.period, Type::float64), listed.has_value(),
                  listed ? listed->first_word : 0);
    }

    void write_span(std::size_t axis) {
        const AxisLayout& layout = nodes_.axes[axis];
        std::string line =
            layout.input ? fmt::format("{}_input{}()", prefix_, axis) : line_of(axis);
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

    void write_locate() {
        out_.open("typedef struct");
        out_.line("bool known;");
        out_.line("texeldb_line_{} curve;", real_);
        out_.line("texeldb_span_{} spans[{}];", real_, axes_);
        out_.close(fmt::format(" {}_cell;", prefix_));

        out_.open("TEXELDB_INLINE {0}_cell {0}_locate(TEXELDB db, {1})", prefix_,
                  join(grid_parameters(table_, shape_.forms)));
        declare_cell();
        std::string inside = "cell.known";
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            write_span(axis);
            inside += fmt::format(" & cell.spans[{}].inside", axis);
        }
        out_.line("return cell;");
        out_.close();

        out_.open("TEXELDB_INLINE bool {0}_is_inside({0}_cell cell)", prefix_);
        out_.line("return {};", inside);
        out_.close();
    }

    [[nodiscard]] std::string offset_of(std::size_t axis, std::string_view end) const {
        const AxisLayout& along = nodes_.axes[axis];
        const std::string knot = fmt::format("spans[{}].{}", axis, end);
        if (along.overlaps && end == "high") {
            return fmt::format("{} + {}u", offset_of(axis, "low"), along.step_words);
        }
        if (along.brick_cells == 1) {
            return fmt::format("{} * {}u", knot, along.brick_words);
        }
        return fmt::format("{0} / {1} * {2}u + {0} % {1} * {3}u", knot, along.brick_cells,
                           along.brick_words, along.step_words);
    }

    void write_fetch() {
        out_.open("TEXELDB_INLINE uint {}_word_of(const texeldb_span_{}* spans, uint corner)",
                  prefix_, real_);
        out_.line("uint word = {}u;", nodes_.first_word);
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            out_.line("word += {}_is_high(spans, corner, {}) ? {} : {};", prefix_, axis,
                      offset_of(axis, "high"), offset_of(axis, "low"));
        }
        out_.line("return word;");
        out_.close();

        out_.open("TEXELDB_INLINE {} {}_fetch_node(TEXELDB db, uint word)", unit_, prefix_);
        if (nodes_.beside_knots) {
            out_.line("return texeldb_pair(db, word - 1).y;");
        } else if (fetches_.bytes < texel_bytes) {
            out_.line("return texeldb_word(db, word);");
        } else if (shape_.by_words) {
            const std::size_t words = nodes_.node_words << nodes_.folded_axes;
            out_.line("return (uint4)(texeldb_word(db, word), texeldb_word(db, word + 1), "
                      "texeldb_word(db, word + {}), texeldb_word(db, word + {}));",
                      2 % words, 3 % words);
        } else if (nodes_.node_words << nodes_.folded_axes == 2) {
            out_.line("return texeldb_pair(db, word).xyxy;");
        } else {
            out_.line("return texeldb_texel(db, word / 4);");
        }
        out_.close();
        if (shape_.cooperating != 0) {
            include_for_grid("accessors/together.cl",
                             {{"$COUNT", std::to_string(fetches_.count)},
                              {"$UNIT", unit_},
                              {"$PARTS", fetches_.bytes < texel_bytes ? "x" : "xyzw"},
                              {"$GROUP", std::to_string(shape_.cooperating)}});
        }
    }

    /// Fills `fetched` with the texel of each corner that starts `word` words into its node.
    void write_corner_fetches(std::size_t word) {
        out_.open_unrolled("i", fetches_.count);
        out_.line("words[i] = {}_word_of(cell.spans, i << {}) + {};", prefix_, nodes_.folded_axes,
                  word);
        if (shape_.cooperating == 0) {
            out_.line("fetched[i] = {}_fetch_node(db, words[i]);", prefix_);
        }
        out_.close();
        if (shape_.cooperating != 0) {
            out_.line("{}_fetch_together(db, words, fetched, exchange);", prefix_);
        }
    }

    [[nodiscard]] std::string fetched_real(std::size_t word) const {
        const std::string components =
            std::string("xyzw").substr(word, size_of(table_.real_type()) / 4);
        return fmt::format("as_{}(fetched[i]{})", real_,
                           fetches_.bytes < texel_bytes ? "" : "." + components);
    }

    void write_channel(std::size_t column, std::size_t channel) {
        const std::size_t real_words = size_of(table_.real_type()) / 4;
        const std::size_t word = channel * nodes_.channel_words % texel_words;
        std::vector<std::size_t> words; // Of each fetch, in the order that the method takes them.
        for (std::size_t copy = 0; copy < std::size_t{1} << nodes_.folded_axes; ++copy) {
            for (std::size_t part = 0; part < nodes_.channel_words; part += real_words) {
                words.push_back(word + copy * nodes_.node_words + part);
            }
        }
        out_.open("");
        out_.line("{} nodes[{}];", real_, fetches_.count * words.size());
        out_.open_unrolled("i", fetches_.count);
        for (std::size_t j = 0; j < words.size(); ++j) {
            out_.line("nodes[i * {} + {}] = {};", words.size(), j, fetched_real(words[j]));
        }
        out_.close();
        const std::string arguments = is_spline(rules_)
                                          ? fmt::format("db, cell.spans, taps, {}u, nodes[0]",
                                                        nodes_.spline_word + channel * real_words)
                                          : "cell.spans, nodes";
        out_.line("sample.c{} = {}_combine({}, {});", column, prefix_, arguments,
                  table_.is_log_channel(column));
        out_.close();
    }

    void write_sample_body() {
        out_.line("{}_sample sample;", prefix_);
        out_.line("sample.found = {}_is_inside(cell);", prefix_);
        out_.line("uint words[{}];", fetches_.count);
        out_.line("{} fetched[{}];", unit_, fetches_.count);
        if (is_spline(rules_)) {
            out_.line("{}_taps taps[{}];", prefix_, axes_);
            for (std::size_t axis = 0; axis < axes_; ++axis) {
                out_.line("taps[{0}] = {1}_taps_at(db, cell.spans[{0}], {2}u, {3}u);", axis,
                          prefix_, nodes_.axes[axis].spline_weights_word,
                          nodes_.axes[axis].spline_step_words);
            }
        }
        const std::vector<std::size_t> channels = table_.value_columns();
        std::optional<std::size_t> texel_in_hand;
        for (const std::size_t column : shape_.channels) {
            const auto channel =
                static_cast<std::size_t>(std::ranges::find(channels, column) - channels.begin());
            if (const std::size_t texel = channel * nodes_.channel_words / texel_words;
                texel != texel_in_hand) {
                write_corner_fetches(texel * texel_words);
                texel_in_hand = texel;
            }
            write_channel(column, channel);
        }
        out_.line("return sample;");
    }

    void write_sample() {
        out_.open("typedef struct");
        out_.line("bool found;");
        if (shape_.channels.empty()) {
            out_.line("uint unused;"); // Mesa 22 miscopies a struct that holds nothing but bytes.
        }
        for (const std::size_t column : shape_.channels) {
            out_.line("{}_blend c{};", prefix_, column);
        }
        out_.close(fmt::format(" {}_sample;", prefix_));

        const bool together = shape_.cooperating != 0;
        const std::string exchange =
            together ? fmt::format(", __local {}_exchange* exchange", prefix_) : "";
        out_.open("TEXELDB_INLINE {0}_sample {0}_sample_cell(TEXELDB db, {0}_cell cell{1})",
                  prefix_, exchange);
        write_sample_body();
        out_.close();

        const std::vector<std::string> parameters = grid_parameters(table_, shape_.forms);
        out_.open("TEXELDB_INLINE {0}_sample {0}_sample_at(TEXELDB db, {1}{2})", prefix_,
                  join(parameters), exchange);
        out_.line("return {0}_sample_cell(db, {0}_locate(db, {1}){2});", prefix_,
                  names_of(parameters), together ? ", exchange" : "");
        out_.close();
    }

    void write_inverse(std::size_t number) {
        const std::size_t axis = table_.axis_index(rules_.inverses[number].axis);
        const std::size_t column = table_.column_index(rules_.inverses[number].channel);
        const std::string name = fmt::format("{}_inverse{}", prefix_, number);
        include_for_grid("accessors/inverse.cl",
                         {{"$NAME", name},
                          {"$AXIS", std::to_string(axis)},
                          {"$CHANNEL", fmt::format("c{}", column)},
                          {"$LINEAR", fmt::format("{}", rules_.method == Method::linear)},
                          {"$IN_LOGS", fmt::format("{}", table_.is_log_channel(column))}});
        const std::vector<std::string> parameters = grid_parameters(table_, shape_.forms);
        out_.open("TEXELDB_INLINE {} {}_at(TEXELDB db, {})", real_, name, join(parameters));
        out_.line("const {0}_cell cell = {0}_locate(db, {1});", prefix_, names_of(parameters));
        out_.line("return {}(db, cell, {}, x{});", name, line_of(axis), axis);
        out_.close();
    }

    /// A coordinate as the knots have it, which is near enough to prefetch by.
    [[nodiscard]] std::string as_knot(std::size_t axis) const {
        const double origin = table_.lattice.axes[axis].origin;
        return is_fine(axis) ? fmt::format("(float)(x{} - {})", axis, literal(origin))
                             : fmt::format("x{}", axis);
    }

    void open_prefetch(std::string_view what) {
        out_.open("TEXELDB_INLINE void {}_prefetch_{}(TEXELDB db, {})", prefix_, what,
                  join(grid_parameters(table_, shape_.forms)));
        declare_cell();
    }

    void write_index_prefetch() {
        open_prefetch("index");
        out_.line("texeldb_prefetch(db, texeldb_first_entry_{}(db, cell.curve.knots, "
                  "texeldb_sought_{}(cell.curve, {})));",
                  unsigned_type(size_of(table_.real_type())), real_, as_knot(0));
        out_.close();
    }

    void write_node_prefetch() {
        open_prefetch("values");
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            out_.line("cell.spans[{0}] = texeldb_rough_span_{1}(db, {2}, {3});", axis, real_,
                      line_of(axis), as_knot(axis));
        }
        const LineLayout& first = nodes_.axes[0].line;
        if (axes_ == 1 && !first.steps && !nodes_.beside_knots) {
            out_.line("texeldb_prefetch(db, {}u + cell.spans[0].low * {}u);",
                      first.knots.first_word, first.knots.stride);
        }
        out_.open_unrolled("i", fetches_.count);
        out_.line("texeldb_prefetch(db, {}_word_of(cell.spans, i << {}));", prefix_,
                  nodes_.folded_axes);
        out_.close();
        out_.close();
    }

    SourceWriter& out_;
    const TableLayout& layout_;
    const TableData& table_;
    const TableDefinition& rules_;
    const NodesLayout& nodes_;
    const std::string& prefix_;
    const GridShape& shape_;
    std::string real_;
    std::size_t axes_;
    NodeFetches fetches_;
    std::string unit_;
};

} // namespace

NodeFetches node_fetches(const TableLayout& layout) {
    const NodesLayout& nodes = layout.nodes;
    const Method method = layout.data().definition.method;
    std::size_t count = std::size_t{1} << (nodes.axes.size() - nodes.folded_axes);
    if (method == Method::tetrahedral) {
        count = 4;
    } else if (method == Method::nearest || is_spline(layout.data().definition)) {
        count = 1;
    }
    return {count, nodes.node_words << nodes.folded_axes == 1 ? 4 : texel_bytes};
}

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

void write_grid_accessors(SourceWriter& out, const TableLayout& layout, const std::string& prefix,
                          const GridShape& shape) {
    GridAccessorWriter(out, layout, prefix, shape).write();
}

} // namespace texeldb::detail
