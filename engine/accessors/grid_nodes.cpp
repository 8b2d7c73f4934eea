#include "accessors/fields.hpp"
#include "accessors/grid_writer.hpp"
#include "accessors/record_reader.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <map>

namespace texeldb::detail {

NodeFetches node_fetches(const TableLayout& layout) {
    const NodesLayout& nodes = layout.nodes;
    const std::size_t axes = nodes.axes.size();
    const NodeShape& node = nodes.blended;
    const std::size_t bytes =
        node.bytes_of(node.node_words << nodes.folded_axes) <= 4 ? 4 : texel_bytes;
    switch (blending_of(layout.data().definition)) {
    case Blending::nearest:
        return {1, bytes};
    case Blending::tetrahedral:
        return {4, bytes};
    case Blending::spline:
        return {16, bytes, std::size_t{1} << 2 * (axes - 2)};
    case Blending::by_axes:
        return {1, bytes, nodes_per_point(layout.data().definition)};
    default:
        return {std::size_t{1} << (axes - nodes.folded_axes), bytes};
    }
}

std::string GridWriter::offset_of(std::size_t axis, std::string_view end) const {
    const AxisLayout& along = nodes_.axes[axis];
    const std::string knot = fmt::format("cell.spans[{}].{}", axis, end);
    if (along.overlaps && end == "high") {
        return fmt::format("{} + {}", offset_of(axis, "low"), head_("step_words", axis));
    }
    if (along.brick_cells == 1) {
        return fmt::format("{} * {}", knot, head_("brick_words", axis));
    }
    return fmt::format("{0} / {1} * {2} + {0} % {1} * {3}", knot, along.brick_cells,
                       head_("brick_words", axis), head_("step_words", axis));
}

std::string GridWriter::first_node() const {
    return nodes_.stored.is_coded() ? "0u" : head_("nodes");
}

/// Where the fetch of `cell` with that number starts.
std::string GridWriter::word_of_corner(std::string_view number) const {
    std::string word = first_node();
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        word += fmt::format(" +\n            ({}_is_high(cell.spans, {} << {}, {}) ? {} : {})",
                            prefix_, number, nodes_.folded_axes, axis, offset_of(axis, "high"),
                            offset_of(axis, "low"));
    }
    return word;
}

/// The word of the row where such a place lies.
std::string GridWriter::in_row(const std::string& word) const {
    return nodes_.stored.is_coded()
               ? fmt::format("{} + ({}) / {}", head_("nodes"), word, nodes_.stored.codes_in_word)
               : word;
}

/// The word of the row, shifted so that the code at such a place comes first.
std::string GridWriter::code_at(const std::string& word) const {
    return fmt::format("texeldb_word(db, {}) >> {} % {} * {}", in_row(word), word,
                       nodes_.stored.codes_in_word, 32 / nodes_.stored.codes_in_word);
}

/// The real that the first bits of `code` stand for.
std::string GridWriter::decoded(const std::string& code, const std::string& column) const {
    const std::uint32_t mask = (1U << 32 / nodes_.stored.codes_in_word) - 1;
    return holds_halves() ? fmt::format("texeldb_half_in({})", code)
                          : scaled_value(head_, table_.real_type(), column,
                                         fmt::format("{} & {:#x}u", code, mask));
}

/// For the methods that read the nodes' values one at a time.
void GridWriter::write_value() {
    out_.open("INLINE {} {}_value(TEXELDB db, u32 word, u32 column)", real_, prefix_);
    out_.line("return {};", nodes_.stored.is_coded()
                                ? decoded(code_at("word"), "column")
                                : fmt::format("texeldb_fetch_{}(db, word)", real_));
    out_.close();
}

/// Where fetch `i` starts, in the plane whose taps along the other axes are all 0.
std::string GridWriter::word_of_coefficient() const {
    std::string word = head_("spline");
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        const CoefficientSteps& along = nodes_.axes[axis].coefficients;
        const std::string number =
            axis + 2 < axes_
                ? fmt::format("cell.spans[{}].low", axis)
                : fmt::format("(cell.spans[{0}].low + {1}_tap(0u, i, {0}))", axis, prefix_);
        word += " +\n            ";
        word += along.brick_cells == 1
                    ? fmt::format("{} * {}", number, head_("spline_step", axis))
                    : fmt::format("{0} / {1} * {2} + {0} % {1} * {3}u", number, along.brick_cells,
                                  head_("spline_step", axis), along.step_words);
    }
    return word;
}

/// Each part of a node needs two texels, but the next part needs one of them too.
void GridWriter::write_fetch_across_texels() {
    out_.open("INLINE u32x4 {}_fetch_part(TEXELDB db, u32 node, u32 part)", prefix_);
    out_.line("const u32x4 a = texeldb_texel(db, node / 4 + part);");
    out_.line("const u32x4 b = texeldb_texel(db, node / 4 + (part + 1));");
    out_.line("const bool late = (node & 2u) != 0;");
    out_.line(
        "return u32x4(late ? a.z : a.x, late ? a.w : a.y, late ? b.x : a.z, late ? b.y : a.w);");
    out_.close();
}

void GridWriter::write_fetch() {
    if (blended_.straddles_texels()) { // Only in a family, whose curves are never fetched together.
        return write_fetch_across_texels();
    }
    const std::size_t words = blended_.node_words << nodes_.folded_axes;
    out_.open("INLINE {} {}_fetch_node(TEXELDB db, u32 word)", unit_, prefix_);
    const std::string word = blended_.is_coded() ? in_row("word") : "word";
    if (nodes_.beside_knots) {
        out_.line("return texeldb_pair(db, word - 1).y;");
    } else if (fetches_.bytes < texel_bytes) {
        out_.line("return {};", blended_.is_coded() ? code_at("word") : "texeldb_word(db, word)");
    } else if (shape_.by_words) {
        out_.line("return u32x4(texeldb_word(db, word), texeldb_word(db, word + 1), "
                  "texeldb_word(db, word + {}), texeldb_word(db, word + {}));",
                  2 % words, 3 % words);
    } else if (blended_.bytes_of(words) == 8) {
        out_.line("return texeldb_two_of(texeldb_pair(db, {}));", word);
    } else {
        out_.line("return texeldb_texel(db, ({}) / 4);", word);
    }
    out_.close();
    if (shape_.cooperating != 0) {
        const std::size_t used =
            words - blended_.node_words + table_.value_columns().size() * blended_.channel_words;
        include_for_grid("batch/together.cl",
                         {{"$COUNT", std::to_string(fetches_.together())},
                          {"$USED", std::to_string(std::min(divide_up(used, blended_.codes_in_word),
                                                            texel_words))},
                          {"$UNIT", unit_},
                          {"$AS_TEXEL", fetches_.bytes < texel_bytes ? "texeldb_four_of" : ""},
                          {"$PART", fetches_.bytes < texel_bytes ? ".x" : ""},
                          {"$GROUP", std::to_string(shape_.cooperating)}});
    }
}

/// Fills `fetched` with the texel that starts `word` words into each node.
void GridWriter::write_corner_fetches(std::size_t word) {
    const std::string node = word_of_corner("i");
    out_.open_unrolled("i", fetches_.count);
    out_.line("words[i] = {} + {};", node, word);
    if (blended_.straddles_texels()) {
        out_.line("fetched[i] = {}_fetch_part(db, words[i] - {}, {}u);", prefix_, word,
                  word / texel_words);
    } else if (shape_.cooperating == 0) {
        out_.line("fetched[i] = {}_fetch_node(db, words[i]);", prefix_);
    }
    out_.close();
    for (std::size_t i = 0; shape_.cooperating != 0 && i < fetches_.count;
         i += fetches_.together()) {
        out_.line("{}_share_out(words + {}, exchange);", prefix_, i);
        out_.line("{0}_fetch_together(db, words + {1}, 0, 0, fetched + {1}, exchange);", prefix_,
                  i);
    }
}

/// Opens a loop over a spline's planes, and fills `fetched` likewise with those of each.
void GridWriter::write_plane_fetches(std::size_t word) {
    const std::string coefficient = word_of_coefficient();
    out_.open_unrolled("i", fetches_.count);
    out_.line("words[i] = {} + {};", coefficient, word);
    out_.close();
    if (shape_.cooperating != 0) {
        out_.line("{}_share_out(words, exchange);", prefix_);
    }
    out_.open("for (u32 plane = 0; plane < {}; ++plane)", fetches_.planes);
    std::string further = "0u";
    for (std::size_t axis = 0; axis + 2 < axes_; ++axis) {
        further +=
            fmt::format(" + {}_tap(plane, 0u, {}) * {}", prefix_, axis, head_("spline_step", axis));
    }
    if (shape_.cooperating != 0) {
        out_.line("{}_fetch_together(db, words, {}, plane, fetched, exchange);", prefix_, further);
        return;
    }
    out_.open_unrolled("i", fetches_.count);
    out_.line("fetched[i] = {}_fetch_node(db, words[i] + {});", prefix_, further);
    out_.close();
}

std::size_t GridWriter::first_word_in(const NodeShape& node, std::size_t column) const {
    const std::vector<std::size_t> channels = table_.value_columns();
    return static_cast<std::size_t>(std::ranges::find(channels, column) - channels.begin()) *
           node.channel_words;
}

std::string GridWriter::real_in(std::string_view fetched, std::size_t word,
                                std::size_t column) const {
    const auto part = [&](std::size_t i) {
        return fetches_.bytes < texel_bytes ? std::string(fetched)
                                            : fmt::format("{}.{}", fetched, "xyzw"[i]);
    };
    if (blended_.is_coded()) {
        const std::size_t in_word = blended_.codes_in_word;
        return decoded(
            fmt::format("{} >> {}", part(word / in_word), word % in_word * (32 / in_word)),
            fmt::format("{}u", column));
    }
    return real_ == "float"
               ? fmt::format("as_float({})", part(word))
               : fmt::format("as_double(join_words({}, {}))", part(word), part(word + 1));
}

/// Declares `nodes`: a channel's numbers among those fetched, in the order that the method takes.
void GridWriter::declare_nodes(std::size_t column) {
    const std::size_t real_words = size_of(table_.real_type()) / 4;
    std::vector<std::size_t> words;
    for (std::size_t copy = 0; copy < std::size_t{1} << nodes_.folded_axes; ++copy) {
        for (std::size_t part = 0; part < blended_.channel_words; part += real_words) {
            words.push_back(first_word_in(blended_, column) % blended_.in_texel() +
                            copy * blended_.node_words + part);
        }
    }
    out_.line("{} nodes[{}];", real_, fetches_.count * words.size());
    out_.open_unrolled("i", fetches_.count);
    for (std::size_t j = 0; j < words.size(); ++j) {
        out_.line("nodes[i * {} + {}] = {};", words.size(), j,
                  real_in("fetched[i]", words[j], column));
    }
    out_.close();
}

/// For channels in the texel that starts `word` words into a node.
void GridWriter::write_blends(std::span<const std::size_t> columns, std::size_t word) {
    write_corner_fetches(word);
    for (const std::size_t column : columns) {
        out_.open("");
        declare_nodes(column);
        out_.line("taken.c{} = {}_combine(cell.spans, nodes, {});", column, prefix_,
                  table_.is_log_channel(column));
        out_.close();
    }
}

/// What a spline must give for a point on a node. A node of reals must be in `fetched[0]`.
std::string GridWriter::value_on_node(std::size_t column) const {
    const std::size_t word = first_word_in(nodes_.stored, column);
    return nodes_.stored.is_coded()
               ? fmt::format("{0}_is_on_node(cell.spans) ? {0}_value(db, {1} + {2}, {3}u) : 0",
                             prefix_, word_of_corner("0u"), word, column)
               : real_in("fetched[0]", word % blended_.in_texel(), column);
}

void GridWriter::write_spline_blends(std::span<const std::size_t> columns, std::size_t word) {
    out_.open("");
    for (const std::size_t column : columns) {
        out_.line("{0}_sum sum{1} = {0}_no_sum();", prefix_, column);
    }
    write_plane_fetches(word);
    for (const std::size_t column : columns) {
        out_.open("");
        declare_nodes(column);
        out_.line("sum{0} = {1}_add_plane(sum{0}, taps, plane, nodes);", column, prefix_);
        out_.close();
    }
    out_.close();
    // Reading reals one at a time, as codes are, makes NVIDIA's OpenCL 14% slower on four axes.
    if (!nodes_.stored.is_coded()) {
        out_.open("if ({}_is_on_node(cell.spans))", prefix_);
        out_.line("fetched[0] = {}_fetch_node(db, {} + {});", prefix_, word_of_corner("0u"), word);
        out_.close();
    }
    for (const std::size_t column : columns) {
        out_.line("taken.c{0} = {1}_combine(cell.spans, sum{0}, {2}, {3});", column, prefix_,
                  value_on_node(column), table_.is_log_channel(column));
    }
    out_.close();
}

void GridWriter::write_blends_by_axes() {
    std::vector<std::string> courses;
    for (const std::size_t axis : folding_order(rules_)) {
        const Method method = rules_.method_of(axis);
        courses.push_back(fmt::format("{{cell.spans[{0}], {0}u, {1}u, {2}, {3}, {4}, {5}, {6}}}",
                                      axis, taps_of(method), is_local_cubic(method),
                                      method == Method::makima, head_("spline_weights", axis),
                                      head_("brick_words", axis), head_("spline_step", axis)));
    }
    out_.line("const {}_course courses[{}] = {{{}}};", prefix_, axes_,
              join(courses, ",\n        "));
    for (const std::size_t column : shape_.channels) {
        out_.open("");
        out_.line("const {}_channel channel = {{{}u, {} + {}u, {} + {}u, {}, {}}};", prefix_,
                  column, first_node(), first_word_in(nodes_.stored, column), head_("spline"),
                  first_word_in(blended_, column), has_coefficients(rules_),
                  table_.is_log_channel(column));
        out_.line("taken.c{} = {}_combine(db, cell.spans, courses, channel);", column, prefix_);
        out_.close();
    }
}

void GridWriter::write_sample_body() {
    out_.line("u32 words[{}];", fetches_.count);
    out_.line("{} fetched[{}];", unit_, fetches_.count);
    if (is_spline(rules_)) {
        out_.line("{}_taps taps[{}];", prefix_, axes_);
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            out_.line("taps[{0}] = {1}_taps_at(db, cell.spans[{0}], {2});", axis, prefix_,
                      head_("spline_weights", axis));
        }
    }
    std::map<std::size_t, std::vector<std::size_t>> columns_by_texel;
    for (const std::size_t column : shape_.channels) {
        columns_by_texel[first_word_in(blended_, column) / blended_.in_texel()].push_back(column);
    }
    for (const auto& [texel, columns] : columns_by_texel) {
        const std::size_t word = texel * blended_.in_texel();
        is_spline(rules_) ? write_spline_blends(columns, word) : write_blends(columns, word);
    }
}

void GridWriter::write_sample() {
    std::vector<std::string> members{"bool found"};
    if (shape_.channels.empty()) {
        members.emplace_back("u32 unused"); // Mesa 22 miscopies a struct of nothing but bytes.
    }
    for (const std::size_t column : shape_.channels) {
        members.push_back(fmt::format("{}_blend c{}", prefix_, column));
    }
    out_.structure(prefix_ + "_sample", members);

    const bool together = shape_.cooperating != 0;
    const std::string exchange =
        together ? fmt::format(", LOCAL {}_exchange* exchange", prefix_) : "";
    out_.open("INLINE {0}_sample {0}_sample_cell(TEXELDB db, {0}_cell cell{1})", prefix_, exchange);
    out_.line("{}_sample taken;", prefix_);
    out_.line("taken.found = {}_is_inside(cell);", prefix_);
    blending_ == Blending::by_axes ? write_blends_by_axes() : write_sample_body();
    out_.line("return taken;");
    out_.close();

    const std::vector<std::string> parameters = grid_parameters(table_, shape_.forms);
    out_.open("INLINE {0}_sample {0}_sample_at(TEXELDB db, {1}{2})", prefix_, join(parameters),
              exchange);
    out_.line("return {0}_sample_cell(db, {0}_locate(db, {1}){2});", prefix_, names_of(parameters),
              together ? ", exchange" : "");
    out_.close();
}

} // namespace texeldb::detail
