#pragma once

#include "accessors/grid_accessors.hpp"
#include "accessors/quantity_reader.hpp"
#include "table/grid/methods.hpp"

namespace texeldb::detail {

/// Writes one grid's accessors. Each of its jobs has a file.
class GridWriter {
public:
    GridWriter(SourceWriter& out, const TableLayout& layout, const std::string& prefix,
               const GridShape& shape)
        : out_(out), layout_(layout), table_(layout.data()), rules_(table_.definition),
          nodes_(layout.nodes), blended_(nodes_.blended), prefix_(prefix), shape_(shape),
          real_(real_name(table_.real_type())), axes_(rules_.axes.size()),
          fetches_(node_fetches(layout)), unit_(unsigned_type(fetches_.bytes)), head_(out, layout) {
    }

    void write();

private:
    [[nodiscard]] std::string literal(double value) const {
        return real_literal(value, table_.real_type());
    }

    [[nodiscard]] bool holds_halves() const {
        return table_.codings.begin()->second.width == Precision::f16;
    }

    // grid_accessors.cpp: the shared code, inverses and prefetches.
    void include_for_grid(std::string_view file, Substitutions more = {});
    void include_shared_code();
    void write_inverse(std::size_t number);
    [[nodiscard]] std::string as_knot(std::size_t axis) const;
    void open_prefetch(std::string_view what);
    void write_index_prefetch();
    void write_node_prefetch();

    // grid_axes.cpp: from a key and coordinates to a cell.
    [[nodiscard]] bool is_fine(std::size_t axis) const;
    [[nodiscard]] bool snaps(std::size_t axis) const;
    void include_for_float64(std::size_t axis);
    void start_line(const std::string& name, Edge edge);
    void open_line(const std::string& name, const LineLayout& line, Edge edge);
    void close_line();
    [[nodiscard]] bool may_be_even(std::size_t axis) const;
    void write_even_line(std::size_t number);
    void write_lines(std::size_t number);
    void write_curve_search();
    void declare_cell();
    [[nodiscard]] std::string line_of(std::size_t axis) const;
    void declare_fine_nodes(std::size_t axis);
    void write_span(std::size_t axis, const std::string& main_line);
    [[nodiscard]] bool locates_axes_together() const;
    void write_spans_together();
    void write_locate(bool hinted);
    void write_spans(bool hinted);

    // grid_positions.cpp: searching once, to read often.
    [[nodiscard]] std::string identity() const;
    [[nodiscard]] std::string hint_for(std::size_t axis) const;
    void write_position(bool hinted);
    void write_cell_at_position();
    void write_positions();

    // grid_nodes.cpp: from a cell to its nodes and their blend.
    [[nodiscard]] std::string offset_of(std::size_t axis, std::string_view end) const;
    [[nodiscard]] std::string first_node() const;
    [[nodiscard]] std::string word_of_corner(std::string_view number) const;
    [[nodiscard]] std::string in_row(const std::string& word) const;
    [[nodiscard]] std::string code_at(const std::string& word) const;
    [[nodiscard]] std::string decoded(const std::string& code, const std::string& column) const;
    void write_value();
    [[nodiscard]] std::string word_of_coefficient() const;
    void write_fetch_across_texels();
    void write_fetch();
    void write_corner_fetches(std::size_t word);
    void write_plane_fetches(std::size_t word);
    [[nodiscard]] std::size_t first_word_in(const NodeShape& node, std::size_t column) const;
    [[nodiscard]] std::string real_in(std::string_view fetched, std::size_t word,
                                      std::size_t column) const;
    void declare_nodes(std::size_t column);
    [[nodiscard]] std::string value_on_node(std::size_t column) const;
    void write_blends(std::span<const std::size_t> columns, std::size_t word);
    void write_spline_blends(std::span<const std::size_t> columns, std::size_t word);
    void write_blends_by_axes();
    void write_sample_body();
    void write_sample();

    SourceWriter& out_;
    const TableLayout& layout_;
    const TableData& table_;
    const TableDefinition& rules_;
    const NodesLayout& nodes_;
    const NodeShape& blended_;
    const std::string& prefix_;
    const GridShape& shape_;
    std::string real_;
    std::size_t axes_;
    NodeFetches fetches_;
    std::string unit_;
    QuantityReader head_;
    Blending blending_ = blending_of(rules_);
};

} // namespace texeldb::detail
