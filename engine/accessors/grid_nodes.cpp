#include "accessors/grid_writer.hpp"
#include "accessors/record_reader.hpp"
#include "base/text.hpp"
#include "table/grid/spline.hpp"

#include <algorithm>

namespace texeldb::detail {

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

/// Where fetch `i` of `cell` starts.
std::string GridWriter::word_of_corner() const {
    std::string word = head_("nodes");
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        word +=
            fmt::format(" +\n            ({}_is_high(cell.spans, i << {}, {}) ? {} : {})", prefix_,
                        nodes_.folded_axes, axis, offset_of(axis, "high"), offset_of(axis, "low"));
    }
    return word;
}

/// Every other such node starts in the middle of a texel.
bool GridWriter::fetches_across_texels() const {
    const std::size_t words = nodes_.node_words << nodes_.folded_axes;
    return words > texel_words && words % texel_words != 0 && !shape_.by_words &&
           shape_.cooperating == 0;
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
    if (fetches_across_texels()) {
        return write_fetch_across_texels();
    }
    out_.open("INLINE {} {}_fetch_node(TEXELDB db, u32 word)", unit_, prefix_);
    if (nodes_.beside_knots) {
        out_.line("return texeldb_pair(db, word - 1).y;");
    } else if (fetches_.bytes < texel_bytes) {
        out_.line("return texeldb_word(db, word);");
    } else if (shape_.by_words) {
        const std::size_t words = nodes_.node_words << nodes_.folded_axes;
        out_.line("return u32x4(texeldb_word(db, word), texeldb_word(db, word + 1), "
                  "texeldb_word(db, word + {}), texeldb_word(db, word + {}));",
                  2 % words, 3 % words);
    } else if (nodes_.node_words << nodes_.folded_axes == 2) {
        out_.line("return texeldb_two_of(texeldb_pair(db, word));");
    } else if ((nodes_.node_words << nodes_.folded_axes) % texel_words != 0) {
        out_.line("const u32x2 low = texeldb_pair(db, word);");
        out_.line("const u32x2 high = texeldb_pair(db, word + 2);");
        out_.line("return u32x4(low.x, low.y, high.x, high.y);");
    } else {
        out_.line("return texeldb_texel(db, word / 4);");
    }
    out_.close();
    if (shape_.cooperating != 0) {
        include_for_grid("batch/together.cl",
                         {{"$COUNT", std::to_string(fetches_.count)},
                          {"$UNIT", unit_},
                          {"$AS_TEXEL", fetches_.bytes < texel_bytes ? "texeldb_four_of" : ""},
                          {"$PART", fetches_.bytes < texel_bytes ? ".x" : ""},
                          {"$GROUP", std::to_string(shape_.cooperating)}});
    }
}

/// Fills `fetched` with the texel of each corner that starts `word` words into its node.
void GridWriter::write_corner_fetches(std::size_t word) {
    const std::string corner = word_of_corner();
    out_.open_unrolled("i", fetches_.count);
    out_.line("words[i] = {} + {};", corner, word);
    if (fetches_across_texels()) {
        out_.line("fetched[i] = {}_fetch_part(db, words[i] - {}, {}u);", prefix_, word,
                  word / texel_words);
    } else if (shape_.cooperating == 0) {
        out_.line("fetched[i] = {}_fetch_node(db, words[i]);", prefix_);
    }
    out_.close();
    if (shape_.cooperating != 0) {
        out_.line("{}_fetch_together(db, words, fetched, exchange);", prefix_);
    }
}

std::string GridWriter::fetched_real(std::size_t word) const {
    const auto part = [&](std::size_t i) {
        return fetches_.bytes < texel_bytes ? "fetched[i]"
                                            : fmt::format("fetched[i].{}", "xyzw"[i]);
    };
    return real_ == "float"
               ? fmt::format("as_float({})", part(word))
               : fmt::format("as_double(join_words({}, {}))", part(word), part(word + 1));
}

void GridWriter::write_channel(std::size_t column, std::size_t channel) {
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
                                      ? fmt::format("db, cell.spans, taps, {} + {}u, nodes[0]",
                                                    head_("spline"), channel * real_words)
                                      : "cell.spans, nodes";
    out_.line("taken.c{} = {}_combine({}, {});", column, prefix_, arguments,
              table_.is_log_channel(column));
    out_.close();
}

void GridWriter::write_sample_body() {
    out_.line("{}_sample taken;", prefix_);
    out_.line("taken.found = {}_is_inside(cell);", prefix_);
    out_.line("u32 words[{}];", fetches_.count);
    out_.line("{} fetched[{}];", unit_, fetches_.count);
    if (is_spline(rules_)) {
        out_.line("{}_taps taps[{}];", prefix_, axes_);
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            out_.line("taps[{0}] = {1}_taps_at(db, cell.spans[{0}], {2}, {3});", axis, prefix_,
                      head_("spline_weights", axis), head_("spline_step", axis));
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
    out_.line("return taken;");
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
    write_sample_body();
    out_.close();

    const std::vector<std::string> parameters = grid_parameters(table_, shape_.forms);
    out_.open("INLINE {0}_sample {0}_sample_at(TEXELDB db, {1}{2})", prefix_, join(parameters),
              exchange);
    out_.line("return {0}_sample_cell(db, {0}_locate(db, {1}){2});", prefix_, names_of(parameters),
              together ? ", exchange" : "");
    out_.close();
}

} // namespace texeldb::detail
