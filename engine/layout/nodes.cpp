#include "layout/nodes.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "table/grid/curve_slopes.hpp"
#include "table/grid/spline.hpp"
#include "table/grid/stencils.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace texeldb::detail {
namespace {

/// So many are copied in less time than it takes to start threads.
constexpr std::size_t quick_words = std::size_t{1} << 19;

/// In a row-major grid, each node is a brick. A strip is the bricks along the last axis.
class BrickWriter {
public:
    BrickWriter(const TableData& table, NodesLayout nodes)
        : table_(table), nodes_(std::move(nodes)), channels_(table.value_columns()) {
        for (std::size_t axis = 0; axis < nodes_.axes.size(); ++axis) {
            const std::size_t cells = nodes_.axes[axis].brick_cells;
            bricks_along_.push_back(divide_up(table.lattice.axes[axis].count, cells));
            bricks_ *= bricks_along_.back();
            lines_in_strip_ *= axis == last_axis() ? 1 : cells;
        }
    }

    /// `offset` is at the start of a brick.
    void operator()(std::size_t offset, std::span<std::uint32_t> words) const {
        const auto write_codes = [&]<class Code>(Code) {
            write<Code>(offset * nodes_.stored.codes_in_word,
                        std::span(reinterpret_cast<Code*>(words.data()),
                                  words.size() * nodes_.stored.codes_in_word));
        };
        if (!nodes_.stored.is_coded()) {
            visit_real(table_, [&]<class Real>(Real) { write<Real>(offset, words); });
        } else if (nodes_.stored.codes_in_word == 2) {
            write_codes(std::uint16_t{});
        } else {
            write_codes(std::uint8_t{});
        }
    }

private:
    /// A value is a real or a code, and a word is then as wide as one.
    template <class Value, class Word>
    void write(std::size_t offset, std::span<Word> words) const {
        const std::size_t brick_words = nodes_.axes.back().brick_words;
        const std::size_t end = std::min(bricks_, (offset + words.size()) / brick_words);
        const std::size_t in_strip = bricks_along_.back();
        for (std::size_t brick = offset / brick_words; brick < end;) {
            const std::size_t count = std::min(in_strip - brick % in_strip, end - brick);
            const std::span part = words.subspan(brick * brick_words - offset, count * brick_words);
            for (std::size_t line = 0; line < lines_in_strip_; ++line) {
                write_line<Value>(find_line(brick / in_strip, line), brick % in_strip, part);
            }
            brick += count;
        }
    }

    /// Nodes along the last axis.
    struct Line {
        std::size_t word_in_brick = 0;
        std::array<std::size_t, 2> rows{}; ///< Its first, and the next along the axis before.
    };

    [[nodiscard]] std::size_t last_axis() const { return nodes_.axes.size() - 1; }

    /// Past the end of an axis, its last knot is repeated.
    [[nodiscard]] std::size_t row_part(std::size_t axis, std::size_t knot) const {
        const AxisKnots& knots = table_.lattice.axes[axis];
        return knots.node_of(std::min(knot, knots.count - 1)) * knots.stride;
    }

    [[nodiscard]] Line find_line(std::size_t strip, std::size_t number) const {
        Line line;
        for (std::size_t axis = last_axis(); axis-- > 0;) {
            const std::size_t cells = nodes_.axes[axis].brick_cells;
            const std::size_t knot = strip % bricks_along_[axis] * cells + number % cells;
            line.word_in_brick += number % cells * nodes_.axes[axis].step_words;
            line.rows[0] += row_part(axis, knot);
            line.rows[1] += row_part(axis, knot + (axis + 1 == last_axis() ? 1 : 0));
            strip /= bricks_along_[axis];
            number /= cells;
        }
        return line;
    }

    template <class Value, class Word>
    void write_line(const Line& line, std::size_t first_brick, std::span<Word> words) const {
        const std::size_t first_knot = first_brick * nodes_.axes.back().brick_cells;
        for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
            const std::size_t word = line.word_in_brick + channel * nodes_.stored.channel_words;
            const Column& column = nodes_.stored.is_coded()
                                       ? table_.coding_of(channels_[channel])->codes
                                       : table_.columns[channels_[channel]];
            const auto* const values = reinterpret_cast<const Value*>(column.bytes().data());
            for (std::size_t copy = 0; copy < std::size_t{1} << nodes_.folded_axes; ++copy) {
                write_values(values + line.rows.at(copy / 2), first_knot + copy % 2,
                             words.subspan(word + copy * nodes_.stored.node_words));
            }
        }
        if constexpr (std::is_floating_point_v<Value>) {
            for (std::size_t channel = 0; has_slopes_ && channel < channels_.size(); ++channel) {
                write_slopes<Value>(channels_[channel], first_knot,
                                    words.size() / nodes_.stored.node_words,
                                    words.subspan(channel * nodes_.stored.channel_words));
            }
            if (nodes_.axes[0].line.knots_in_nodes) {
                write_knots<Value>(first_brick, words);
            }
        }
    }

    template <class Real>
    void write_knots(std::size_t knot, std::span<std::uint32_t> words) const {
        using Key = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
        const Knots knots = table_.knots(0);
        for (std::size_t word = channels_.size() * nodes_.stored.channel_words; word < words.size();
             word += nodes_.stored.node_words) {
            store(&words[word], 0, static_cast<Key>(ordered(static_cast<Real>(knots[knot++]))));
        }
    }

    template <class Value, class Word>
    void write_values(const Value* values, std::size_t first_knot, std::span<Word> words) const {
        // Copies, which the compiler need not read again after each store.
        const AxisLayout& along = nodes_.axes.back();
        const std::size_t brick_words = along.brick_words;
        const std::size_t brick_cells = along.brick_cells;
        const std::size_t last_knot = table_.lattice.axes.back().count - 1;
        const std::span order = table_.lattice.axes.back().nodes;
        for (std::size_t step = 0; step < brick_cells + (along.overlaps ? 1 : 0); ++step) {
            std::size_t knot = first_knot + step;
            for (std::size_t word = step * along.step_words; word < words.size();
                 word += brick_words, knot += brick_cells) {
                const std::size_t within = std::min(knot, last_knot);
                store(&words[word], 0, values[order.empty() ? within : order[within]]);
            }
        }
    }

    template <class Real>
    void write_slopes(std::size_t column, std::size_t first_knot, std::size_t knots,
                      std::span<std::uint32_t> words) const {
        make_curve_slopes(table_, column, first_knot, first_knot + knots,
                          [&](std::size_t knot, std::span<const double> slopes) {
                              for (const double slope : slopes) {
                                  store(&words[(knot++ - first_knot) * nodes_.stored.node_words], 1,
                                        static_cast<Real>(slope));
                              }
                          });
    }

    const TableData& table_;
    NodesLayout nodes_;
    std::vector<std::size_t> channels_;
    std::vector<std::size_t> bricks_along_;
    std::size_t bricks_ = 1;
    std::size_t lines_in_strip_ = 1;
    bool has_slopes_ = blending_of(table_.definition) == Blending::hermite;
};

/// Coefficients are fitted in float64, a slab of planes at a time. Each slab reads the whole grid,
/// so they are as thick as memory allows: about a third of the grid. A slab is whole layers of
/// bricks.
class SlabWriter {
public:
    SlabWriter(const TableData& table, NodesLayout nodes, std::size_t layer_words)
        : table_(table), nodes_(std::move(nodes)), channels_(table.value_columns()),
          shape_(spline_shape(table.lattice)), planes_(table.lattice), layer_words_(layer_words),
          layer_planes_(nodes_.axes[planes_.axis].coefficients.brick_cells) {}

    [[nodiscard]] std::size_t slab_words() const {
        constexpr std::size_t least_words = 1 << 18;
        const std::size_t grid_words = table_.rows() * nodes_.blended.node_words;
        return round_up(std::max(grid_words * 7 / 20, least_words), layer_words_);
    }

    /// `offset` is at the start of a layer.
    void operator()(std::size_t offset, std::span<std::uint32_t> words) const {
        const std::size_t first = std::min(offset / layer_words_ * layer_planes_, planes_.count);
        const std::size_t count =
            std::min(planes_.count - first, words.size() / layer_words_ * layer_planes_);
        const std::shared_ptr<std::byte> memory =
            os::allocate(count * planes_.size * sizeof(double));
        const std::span slab(reinterpret_cast<double*>(memory.get()), count * planes_.size);
        parallel_blocks(words.size(), 1 << 17, [&](std::size_t begin, std::size_t end) {
            std::ranges::fill(words.subspan(begin, end - begin), 0);
        });
        for (std::size_t channel = 0; count > 0 && channel < channels_.size(); ++channel) {
            fit_spline_planes(table_, channels_[channel], first, slab);
            visit_real(table_, [&]<class Real>(Real) {
                narrow<Real>(slab, words.subspan(channel * nodes_.blended.channel_words));
            });
        }
    }

private:
    /// Of the coefficient with that number in its slab, counted in row-major order.
    [[nodiscard]] std::size_t word_of(std::size_t number) const {
        std::size_t word = 0;
        for (std::size_t axis = shape_.size(); axis-- > 0; number /= shape_[axis]) {
            word += nodes_.axes[axis].coefficients.words_to(number % shape_[axis]);
        }
        return word;
    }

    template <class Real>
    void narrow(std::span<const double> slab, std::span<std::uint32_t> words) const {
        const std::size_t length = std::min(shape_.back(), planes_.size);
        const CoefficientSteps along = nodes_.axes.back().coefficients;
        const auto narrow_lines = [&](std::size_t begin, std::size_t end) {
            for (std::size_t first = begin * length; first < end * length; first += length) {
                const std::span line = words.subspan(word_of(first));
                for (std::size_t i = 0; i < length; ++i) {
                    store(&line[along.words_to(i)], 0, static_cast<Real>(slab[first + i]));
                }
            }
        };
        parallel_blocks(slab.size() / length, divide_up(1 << 15, length), narrow_lines);
    }

    const TableData& table_;
    NodesLayout nodes_;
    std::vector<std::size_t> channels_;
    std::vector<std::size_t> shape_;
    SplinePlanes planes_;
    std::size_t layer_words_;
    std::size_t layer_planes_;
};

} // namespace

void write_nodes(const TableData& table, NodesLayout& nodes, std::size_t words, TexelRow& row) {
    if (nodes.stored.is_coded() && words > std::numeric_limits<std::uint32_t>::max()) {
        fail(ErrorKind::data, "grid '{}' has over 2^32 values", table.name);
    }
    words = divide_up(words, nodes.stored.codes_in_word);
    // A node that is not whole texels is read two texels at a time, and so beyond its end.
    words += nodes.stored.straddles_texels() ? 2 * texel_words : 0;
    const BrickWriter writer(table, nodes);
    if (words <= quick_words && reads_corners(blending_of(table.definition))) {
        const auto fill = [writer](std::size_t offset, std::span<std::uint32_t> all) {
            std::ranges::fill(all, 0);
            writer(offset, all);
        };
        nodes.first_word = row.add_in_pieces(words, quick_words, fill);
        return;
    }
    const std::size_t unit =
        std::lcm(nodes.axes.back().brick_words, nodes.stored.in_texel()) / nodes.stored.in_texel();
    nodes.first_word = row.add_deferred(words, unit, writer);
}

void write_fitted_values(const TableData& table, NodesLayout& nodes, TexelRow& row) {
    const NodeShape& shape = nodes.blended;
    for (AxisLayout& axis : nodes.axes) {
        axis.coefficients.brick_words =
            axis.brick_words / nodes.stored.node_words * shape.node_words;
    }
    const TexelRow::Block block =
        row.add(table.lattice.axes[0].count * nodes.axes[0].coefficients.brick_words);
    nodes.spline_word = block.first_word;
    std::size_t word = 0;
    for (const std::size_t column : table.value_columns()) {
        const std::vector<double> values = fitted_values(table, column);
        visit_real(table, [&]<class Real>(Real) {
            for (std::size_t node = 0; node < values.size(); ++node) {
                store(&block.words[word + node * shape.node_words], 0,
                      static_cast<Real>(values[node]));
            }
        });
        word += shape.channel_words;
    }
}

void write_coefficients(const TableData& table, NodesLayout& nodes, TexelRow& row) {
    const std::vector<std::size_t> shape = spline_shape(table.lattice);
    const std::size_t plane_axis = SplinePlanes(table.lattice).axis;
    std::size_t words = nodes.blended.node_words;
    for (AxisLayout& axis : nodes.axes | std::views::reverse) {
        axis.coefficients.step_words = static_cast<std::uint32_t>(words);
        words *= axis.coefficients.brick_cells;
    }
    std::size_t layer_words = 0;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        if (axis == plane_axis) {
            words = layer_words = round_up(words, texel_words); // So that a slab is whole texels.
        }
        CoefficientSteps& along = nodes.axes[axis].coefficients;
        along.brick_words = shape[axis] == 1 ? 0 : static_cast<std::uint32_t>(words);
        words *= divide_up(shape[axis], along.brick_cells);
    }
    const SlabWriter writer(table, nodes, layer_words);
    nodes.spline_word = row.add_in_pieces(words, writer.slab_words(), writer);
}

} // namespace texeldb::detail
