#include "host/grid.hpp"

#include "host/axis.hpp"
#include "host/blend.hpp"
#include "table/grid/smooth.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

template <class Real>
class GridOf final : public HostGrid {
public:
    explicit GridOf(const HostTexels& texels)
        : texels_(texels), table_(texels.layout().data()), nodes_(texels.layout().nodes),
          blender_(blender_for<Real>(texels)), channels_(table_.columns.size()) {
        axes_.reserve(nodes_.axes.size());
        for (std::size_t axis = 0; axis < nodes_.axes.size(); ++axis) {
            axes_.emplace_back(texels, axis);
            if (moves_onto_nodes(table_.definition, axis)) {
                moves_.emplace_back(axis, way_onto_node(table_.definition.method_of(axis)));
            }
        }
        std::size_t word = 0;
        for (const std::size_t column : table_.value_columns()) {
            channels_[column] = {std::exchange(word, word + nodes_.stored.channel_words),
                                 table_.is_log_channel(column)};
        }
    }

    void sample(const Points& points, std::span<const Wanted> wanted,
                std::uint8_t* nulls) const override {
        const VectorLoops* const loops = is_plain(points, wanted) ? vector_loops().load() : nullptr;
        if (loops != nullptr) {
            for (std::size_t first = 0; first < points.arguments[0].size(); first += tile_rows) {
                sample_tile(*loops, points.arguments, first, wanted, nulls + first);
            }
            return;
        }
        for_each_cell(points, [&](std::size_t i, const Cell& cell) {
            const bool is_inside = cell.known && std::ranges::all_of(cell.spans, &Span::inside);
            nulls[i] |= is_inside ? 0 : 1;
            Blend<Real> blend;
            for (std::size_t w = 0; w < wanted.size(); ++w) {
                const auto [column, along, values] = wanted[w];
                if (is_inside && (w == 0 || wanted[w - 1].column != column)) {
                    blend = blend_at(cell.spans, column);
                }
                store(values, i, along ? blend.gradient[*along] : blend.value);
            }
        });
    }

    void invert(const Points& points, std::size_t inverse, std::byte* values) const override {
        const std::size_t axis = table_.axis_index(table_.definition.inverses[inverse].axis);
        const std::size_t column = table_.column_index(table_.definition.inverses[inverse].channel);
        const void* const sought = points.arguments.last(axes_.size())[axis].data();
        Inverter inverter{static_cast<std::uint32_t>(axis),
                          is_linear_along(table_.definition, axis), channels_[column].in_logs,
                          [&](const Span* spans) { return blend_at(spans, column).value; }};
        for_each_cell(points, [&](std::size_t i, const Cell& cell) {
            const auto& line = table_.keys ? cell.curve : axes_[axis].line();
            store(values, i, inverter.inverse(texels_.db(), cell, line, load<Real>(sought, i)));
        });
    }

private:
    using Span = typename HostAxis<Real>::Span;
    using Inverter = dialect::Inverter<Real, limits::axes>;
    using Cell = typename Inverter::grid_cell; ///< It is inside on the axes that the grid lacks.

    struct Channel {
        std::size_t word = 0; ///< Within a node.
        bool in_logs = false;
    };

    [[nodiscard]] Blend<Real> blend_at(const Span* spans, std::size_t column) const {
        return blender_(texels_, spans, channels_[column].word, channels_[column].in_logs);
    }

    void for_each_cell(const Points& points,
                       const std::function<void(std::size_t, const Cell&)>& action) const {
        const Arguments keys = points.arguments.first(table_.key_parts.size());
        const Arguments coordinates = points.arguments.last(axes_.size());
        Cell cell{.known = true, .curve = axes_[0].line(), .spans = {}};
        std::ranges::for_each(cell.spans, [](Span& span) { span.inside = true; });
        Tile<std::uint32_t> slots{};
        Tile<std::uint8_t> unknown{};
        for (std::size_t i = 0; i < coordinates[0].size(); ++i) {
            if (table_.keys && i % tile_rows == 0) {
                const std::size_t count = std::min(tile_rows, coordinates[0].size() - i);
                unknown.fill(0);
                texels_.find_slots(keys, i, std::span(slots).first(count), unknown.data());
            }
            if (table_.keys) {
                cell.known = unknown[i % tile_rows] == 0;
                cell.curve = axes_[0].curve(slots[i % tile_rows]);
            }
            for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
                const ColumnView& given = coordinates[axis];
                const double x = given.type() == Type::float32 ? load<float>(given.data(), i)
                                                               : load<double>(given.data(), i);
                cell.spans[axis] = axes_[axis].locate(axis == 0 ? cell.curve : axes_[axis].line(),
                                                      x, points.forms[axis]);
            }
            for (const auto& [axis, way] : moves_) {
                cell.spans[axis] = dialect::Lines<Real>::onto_node(cell.spans[axis], way);
            }
            action(i, cell);
        }
    }

    [[nodiscard]] bool is_plain(const Points& points, std::span<const Wanted> wanted) const {
        bool plain = (is_multilinear(table_.definition) || is_spline_) &&
                     texels_.layout().bytes / sizeof(Real) <=
                         std::size_t{std::numeric_limits<NodeIndex<Real>>::max()};
        for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
            plain = plain && axes_[axis].is_plain(points.forms[axis]);
        }
        return plain && std::ranges::none_of(wanted, [&](const Wanted& each) {
                   return each.along || channels_[each.column].in_logs;
               });
    }

    [[nodiscard]] const Real* reals_at(std::size_t word) const {
        return reinterpret_cast<const Real*>(texels_.at(word));
    }

    void place_tile(const VectorLoops& loops, Arguments coordinates, std::size_t first,
                    std::span<std::uint8_t> nulls, CellTile<Real>& cells) const {
        const std::size_t padded = round_up(nulls.size(), most_lanes);
        cells.axes = axes_.size();
        std::fill_n(cells.nodes.begin(), padded, 0);
        for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
            const AxisLayout& along = nodes_.axes[axis];
            const std::size_t words =
                is_spline_ ? along.coefficients.brick_words : along.brick_words;
            const NodeIndex<Real> step = cells.steps[axis] = words * 4 / sizeof(Real);
            cells.weights[axis] = reals_at(along.cell_tables_word);
            axes_[axis].place(loops, coordinates[axis].slice(first, first + nulls.size()),
                              cells.lows[axis], cells.fractions[axis]);
            for (std::size_t i = 0; i < padded; ++i) {
                cells.nodes[i] += cells.lows[axis][i] * step;
            }
            for (std::size_t i = 0; i < nulls.size(); ++i) {
                nulls[i] |= std::isnan(cells.fractions[axis][i]) ? 1 : 0;
            }
        }
    }

    /// A spline gives a point on a node the stored value.
    void take_nodes(const CellTile<Real>& cells, std::size_t channel_word,
                    std::span<Real> blends) const {
        for (std::size_t i = 0; i < blends.size(); ++i) {
            std::size_t word = nodes_.first_word + channel_word;
            bool on_node = true;
            for (std::size_t axis = 0; on_node && axis < axes_.size(); ++axis) {
                const Real t = cells.fractions[axis][i];
                on_node = t == 0 || t == 1;
                word += (cells.lows[axis][i] + std::size_t{t == 1}) * nodes_.axes[axis].brick_words;
            }
            blends[i] = on_node ? *reals_at(word) : blends[i];
        }
    }

    /// One load then brings several channels of a node, where a gather would bring one.
    void blend_by_texels(const GridLoops<Real>& loops, const CellTile<Real>& cells,
                         std::size_t first, std::size_t count,
                         std::span<const Wanted> wanted) const {
        constexpr std::size_t lanes = texel_bytes / sizeof(Real);
        std::array<Real, tile_rows * lanes> blends; // NOLINT: filled as far as needed.
        std::optional<std::size_t> blended;
        for (const Wanted& each : wanted) {
            const std::size_t word = channels_[each.column].word;
            if (const std::size_t texel = word / texel_words;
                std::exchange(blended, texel) != texel) {
                loops.linear_texels(reals_at(nodes_.first_word + texel * texel_words), cells, count,
                                    blends.data());
            }
            const Real* const lane = &blends[word % texel_words * 4 / sizeof(Real)];
            std::byte* const values = each.values + first * sizeof(Real);
            for (std::size_t i = 0; i < count; ++i) {
                store(values, i, lane[i * lanes]);
            }
        }
    }

    void sample_tile(const VectorLoops& loops, Arguments coordinates, std::size_t first,
                     std::span<const Wanted> wanted, std::uint8_t* nulls) const {
        const std::size_t count = std::min(tile_rows, coordinates[0].size() - first);
        CellTile<Real> cells; // NOLINT: filled as far as needed.
        Tile<Real> blends;    // NOLINT: the same.
        place_tile(loops, coordinates, first, {nulls, count}, cells);
        const auto& own = std::get<GridLoops<Real>>(loops);
        if (!is_spline_ && nodes_.stored.node_words % texel_words == 0 &&
            axes_.size() <= most_texel_axes && 2 * wanted.size() > channels_.size()) {
            blend_by_texels(own, cells, first, count, wanted);
            return;
        }
        for (const Wanted& each : wanted) {
            const std::size_t word = channels_[each.column].word;
            if (is_spline_) {
                own.spline(reals_at(nodes_.spline_word + word), cells, count, blends.data());
                take_nodes(cells, word, std::span(blends).first(count));
            } else {
                own.linear(reals_at(nodes_.first_word + word), cells, count, blends.data());
            }
            std::memcpy(each.values + first * sizeof(Real), blends.data(), count * sizeof(Real));
        }
    }

    const HostTexels& texels_;
    const TableData& table_;
    const NodesLayout& nodes_;
    Blender<Real> blender_;
    std::vector<HostAxis<Real>> axes_;
    std::vector<Channel> channels_;                  ///< For each column.
    std::vector<std::pair<std::size_t, int>> moves_; ///< The axes that take one node, and which.
    bool is_spline_ = is_spline(table_.definition);
};

} // namespace

std::unique_ptr<const HostGrid> make_host_grid(const HostTexels& texels) {
    return visit_real(texels.layout().data(),
                      [&]<class Real>(Real) -> std::unique_ptr<const HostGrid> {
                          return std::make_unique<GridOf<Real>>(texels);
                      });
}

} // namespace texeldb::detail
