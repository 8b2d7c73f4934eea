#include "accessors/grid_writer.hpp"
#include "accessors/record_reader.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace texeldb::detail {

void GridWriter::write() {
    include_shared_code();
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        write_lines(axis);
    }
    write_locate(false);
    write_fetch();
    write_sample();
    for (const std::size_t inverse : shape_.inverses) {
        write_inverse(inverse);
    }
    if (shape_.for_users) {
        write_row_count(out_, head_, prefix_);
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            out_.open("INLINE {} {}_origin{}(TEXELDB db)", real_, prefix_, axis);
            out_.line("return {};", head_("origin", axis));
            out_.close();
        }
        write_positions();
    }
    if (shape_.prefetches) {
        write_index_prefetch();
        write_node_prefetch();
    }
}

void GridWriter::include_for_grid(std::string_view file, Substitutions more) {
    std::ranges::copy(real_substitutions(table_.real_type()), std::back_inserter(more));
    more.emplace_back("$GRID", prefix_);
    more.emplace_back("$AXES", std::to_string(axes_));
    out_.include(file, more);
}

void GridWriter::include_shared_code() {
    if (layout_.is_hashed()) {
        out_.include("accessors/hash.cl");
    }
    for (const char* file :
         {"accessors/search.cl", "accessors/real.cl", "accessors/axis.cl", "accessors/blend.cl"}) {
        include_for_grid(file);
    }
    if (nodes_.stored.is_coded()) {
        include_for_grid(holds_halves() ? "accessors/halves.cl" : "accessors/scaled.cl");
    }
    if (blending_ == Blending::spline || blending_ == Blending::by_axes) {
        write_value();
    }
    include_for_grid("accessors/method_" + to_string(blending_) + ".cl",
                     {{"$MONOTONE", rules_.method_of(0) == Method::pchip ? "true" : "false"}});
}

void GridWriter::write_inverse(std::size_t number) {
    const std::size_t axis = table_.axis_index(rules_.inverses[number].axis);
    const std::size_t column = table_.column_index(rules_.inverses[number].channel);
    const std::vector<std::string> parameters = grid_parameters(table_, shape_.forms);
    const std::string name = fmt::format("{}_inverse{}", prefix_, number);
    include_for_grid("accessors/inverse.cl",
                     {{"$NAME", name},
                      {"$AXIS", std::to_string(axis)},
                      {"$CHANNEL", fmt::format("c{}", column)},
                      {"$LINEAR", fmt::format("{}", is_linear_along(rules_, axis))},
                      {"$IN_LOGS", fmt::format("{}", table_.is_log_channel(column))}});
    out_.open("INLINE {} {}_at(TEXELDB db, {})", real_, name, join(parameters));
    out_.line("const {0}_cell cell = {0}_locate(db, {1});", prefix_, names_of(parameters));
    out_.line("return {}(db, cell, {}, rounded(x{}));", name, line_of(axis), axis);
    out_.close();
}

/// A coordinate as the knots have it, which is near enough to prefetch by.
std::string GridWriter::as_knot(std::size_t axis) const {
    return is_fine(axis) ? fmt::format("to_float(x{} - {})", axis, head_("origin", axis))
                         : fmt::format("x{}", axis);
}

void GridWriter::open_prefetch(std::string_view what) {
    out_.open("INLINE void {}_prefetch_{}(TEXELDB db, {})", prefix_, what,
              join(grid_parameters(table_, shape_.forms)));
    declare_cell();
}

void GridWriter::write_index_prefetch() {
    open_prefetch("index");
    out_.line("texeldb_prefetch(db, texeldb_first_entry_{}(db, cell.curve.knots, "
              "texeldb_sought_{}(cell.curve, {})));",
              unsigned_type(size_of(table_.real_type())), real_, as_knot(0));
    out_.close();
}

void GridWriter::write_node_prefetch() {
    open_prefetch("values");
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        out_.line("cell.spans[{0}] = texeldb_rough_span_{1}(db, {2}, {3});", axis, real_,
                  line_of(axis), as_knot(axis));
    }
    const LineLayout& first = nodes_.axes[0].line;
    if (axes_ == 1 && (layout_.is_portable() || !first.steps) && !nodes_.beside_knots &&
        !first.knots_in_nodes) {
        out_.line("texeldb_prefetch(db, cell.curve.knots_word + cell.spans[0].low * {}u);",
                  first.knots.stride);
    }
    const std::string word = in_row(word_of_corner("i"));
    out_.open_unrolled("i", fetches_.count);
    out_.line("texeldb_prefetch(db, {});", word);
    out_.close();
    out_.close();
}

void write_grid_accessors(SourceWriter& out, const TableLayout& layout, const std::string& prefix,
                          const GridShape& shape) {
    GridWriter(out, layout, prefix, shape).write();
}

} // namespace texeldb::detail
