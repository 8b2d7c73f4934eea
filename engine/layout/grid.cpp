// Grids as knots and nodes.

#include "base/parallel.hpp"
#include "layout/nodes.hpp"
#include "layout/shared_bins.hpp"
#include "table/grid/spline.hpp"
#include "table/grid/stencils.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
namespace {

template <class Real>
class GridWriter {
public:
    GridWriter(TableLayout& layout, TexelRow& row, SpareCache& spare)
        : layout_(layout), table_(layout.data()), nodes_(layout.nodes), options_(layout.options),
          row_(row), spare_(spare), shape_(table_.lattice.shape()),
          channels_(table_.value_columns()) {}

    void write() && {
        const bool is_coded = options_.keeps_codes && can_lie_as_codes(table_);
        nodes_.stored = is_coded ? shape_of_codes() : shape_of_reals();
        nodes_.blended = has_coefficients(table_.definition) ? shape_of_reals() : nodes_.stored;
        nodes_.axes.resize(shape_.size());
        for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
            write_axis(axis);
        }
        if (table_.keys) {
            lay_out_slots(layout_, table_.lattice.axes[0].runs, row_, spare_);
            nodes_.bins = write_shared_bins(table_, row_);
        }
        if (nodes_.beside_knots) {
            nodes_.axes[0].brick_words = 2;
            nodes_.first_word = nodes_.axes[0].line.knots.first_word + 1;
        } else {
            if (!is_coded && has_room_for_knots()) {
                const auto word =
                    static_cast<std::uint32_t>(row_.texels() * texel_words + words_of_reals());
                nodes_.axes[0].line.knots_in_nodes = {word, nodes_.stored.node_words,
                                                      real_words == 2};
            }
            write_nodes(table_, nodes_, choose_order(), row_);
        }
        if (options_.portable && has_cells() && nodes_.kind == GridLayout::row_major) {
            describe_as_bricks();
        }
        if (blending_ == Blending::spline) {
            write_spline();
        } else if (blending_ == Blending::by_axes) {
            write_stencils();
        }
    }

private:
    static constexpr std::uint32_t real_words = sizeof(Real) / 4;

    /// A node that is less than a texel must not reach across two.
    static std::uint32_t padded(std::size_t words, std::size_t in_texel) {
        return static_cast<std::uint32_t>(
            std::min(std::bit_ceil(words), round_up(words, in_texel)));
    }

    [[nodiscard]] std::uint32_t words_of_channel() const {
        return real_words * (blending_ == Blending::hermite ? 2 : 1);
    }
    [[nodiscard]] std::size_t words_of_reals() const {
        return channels_.size() * words_of_channel();
    }

    /// A search of a family ends by comparing knots, in cache lines that it needs anyway.
    [[nodiscard]] bool has_room_for_knots() const {
        return table_.keys && words_of_reals() > 1 && words_of_reals() < line_words / 2 &&
               blending_ != Blending::by_axes;
    }

    [[nodiscard]] NodeShape shape_of_reals() const {
        return {.node_words = has_room_for_knots() ? static_cast<std::uint32_t>(
                                                         round_up(words_of_reals() + real_words, 2))
                                                   : padded(words_of_reals(), texel_words),
                .channel_words = words_of_channel()};
    }

    [[nodiscard]] NodeShape shape_of_codes() const {
        const Type code = table_.codings.begin()->second.code_type();
        const auto in_word = static_cast<std::uint32_t>(4 / size_of(code));
        return {.codes_in_word = in_word,
                .node_words = padded(channels_.size(), texel_words * in_word),
                .channel_words = 1};
    }

    static std::optional<std::array<double, 2>> exact_steps(const Knots& knots) {
        const double step = (knots.back() - knots.front()) / std::max(1.0, knots.size() - 1.0);
        const auto high = static_cast<Real>(step);
        const auto low = static_cast<Real>(step - high);
        for (std::size_t i = 0; i < knots.size(); ++i) {
            const auto index = static_cast<Real>(i);
            if (std::fma(index, high, std::fma(index, low, static_cast<Real>(knots[0]))) !=
                knots[i]) {
                return std::nullopt;
            }
        }
        // A device may flush a denormal.
        return std::fpclassify(low) == FP_SUBNORMAL
                   ? std::nullopt
                   : std::optional(std::array<double, 2>{high, low});
    }

    [[nodiscard]] LineLayout describe_line(const Knots& knots) const {
        const bool can_guess =
            !table_.keys && std::isfinite(static_cast<Real>(knots.back() - knots.front()));
        const Spacing spacing = can_guess ? spacing_of(knots) : Spacing::uneven;
        return {.knots = {.wide = real_words == 2},
                .spacing = spacing,
                .guide = {},
                .count = static_cast<std::uint32_t>(knots.size()),
                .first = knots.front(),
                .last = knots.back(),
                .steps = spacing == Spacing::uniform ? exact_steps(knots) : std::nullopt};
    }

    void write_line(LineLayout& line, const Knots& knots, std::span<const KnotRun> runs,
                    WordBesideKey beside = {}) {
        const SortedKeys keys{knots.size(), one_by_one<std::uint64_t>([knots](std::size_t i) {
                                  return ordered(static_cast<Real>(knots[i]));
                              })};
        write_keys(line.knots, keys, row_, std::move(beside));
        if (line.spacing == Spacing::uneven) {
            line.guide = write_guide(line.knots, keys, runs, Wanted::rank_and_keys, row_);
        }
    }

    void write_exact_knots(LineLayout& line, const Knots& knots) {
        const auto is_rounded = [&](std::size_t i) {
            return knots[i] + knots.origin != knots.values[i];
        };
        if (real_words == 1 && parallel_find(knots.size(), is_rounded)) {
            const auto key = [values = knots.values](std::size_t i) { return ordered(values[i]); };
            write_keys(line.exact_knots.emplace(KeyArray{.wide = true}),
                       {knots.size(), one_by_one<std::uint64_t>(key)}, row_);
        }
    }

    void write_input(AxisLayout& layout, const InputCurve& input) {
        const Knots from{input.from, table_.definition.precision};
        const KnotRun whole{0, static_cast<std::uint32_t>(from.size())};
        write_line(layout.input.emplace(describe_line(from)), from, {&whole, 1});
        write_exact_knots(*layout.input, from);
        layout.input_values_word =
            row_.add_copy(std::vector<Real>(input.to.begin(), input.to.end()));
    }

    void write_axis(std::size_t axis) {
        AxisLayout& layout = nodes_.axes[axis];
        if (const auto& input = table_.definition.axes[axis].input) {
            write_input(layout, *input);
        }
        const AxisKnots& made = table_.lattice.axes[axis];
        layout.line = describe_line(table_.knots(axis));
        nodes_.beside_knots = shape_.size() == 1 && nodes_.stored.node_words == 1 &&
                              !nodes_.stored.is_coded() && blending_ != Blending::by_axes &&
                              (options_.portable || layout.line.spacing == Spacing::uneven);
        WordBesideKey value_of_knot;
        if (nodes_.beside_knots) {
            value_of_knot =
                [&made, values = table_.columns[channels_[0]].bytes().data()](std::size_t knot) {
                    return load<std::uint32_t>(values, made.node_of(knot));
                };
        }
        write_line(layout.line, table_.knots(axis), made.runs, std::move(value_of_knot));
        if (!layout.input) {
            write_exact_knots(layout.line, table_.knots(axis));
        }
    }

    /// Whether lookups read several neighbouring nodes along several axes.
    [[nodiscard]] bool has_cells() const {
        return shape_.size() > 1 &&
               (blending_ == Blending::linear || blending_ == Blending::tetrahedral);
    }

    /// A portable brick has the same shape however short an axis is.
    [[nodiscard]] bool can_double(std::size_t axis) const {
        return options_.portable || 2 * nodes_.axes[axis].brick_cells <= shape_[axis];
    }

    /// A brick doubles along each axis in turn until it fills a cache line, but first grows to
    /// `least_last` nodes along the last axis.
    void shape_brick(std::size_t node_words, std::size_t axes, std::uint32_t least_last) {
        std::size_t words = node_words;
        for (std::size_t turn = 0; turn < axes * line_words && 2 * words <= nodes_.stored.in_line();
             ++turn) {
            const std::size_t axis = axes - 1 - turn % axes;
            const std::uint32_t last_cells = nodes_.axes[axes - 1].brick_cells;
            const bool waits = axis != axes - 1 && last_cells < least_last && can_double(axes - 1);
            if (!waits && can_double(axis)) {
                nodes_.axes[axis].brick_cells *= 2;
                words *= 2;
            }
        }
    }

    /// Sets the axes' steps for an order, and gives the words that it takes. Unless `overlap_from`
    /// is 0, bricks overlap along the last axis, and are at least that long if they can be.
    std::size_t arrange(GridLayout kind, std::uint32_t overlap_from = 0) {
        const bool can_fold =
            blending_ == Blending::linear && nodes_.stored.node_words < nodes_.stored.in_texel();
        nodes_.kind = kind == GridLayout::corners && !can_fold ? GridLayout::bricks : kind;
        nodes_.folded_axes = nodes_.kind != GridLayout::corners ? 0
                             : 4 * std::size_t{nodes_.stored.node_words} <= nodes_.stored.in_texel()
                                 ? 2
                                 : 1;
        std::size_t words = std::size_t{nodes_.stored.node_words} << nodes_.folded_axes;
        for (AxisLayout& axis : nodes_.axes) {
            axis.brick_cells = 1;
        }
        if (kind != GridLayout::row_major) {
            shape_brick(words, shape_.size() - nodes_.folded_axes, overlap_from);
        }
        for (AxisLayout& axis : nodes_.axes | std::views::reverse) {
            axis.step_words = static_cast<std::uint32_t>(words);
            words *= axis.brick_cells;
        }
        AxisLayout& last = nodes_.axes.back();
        last.overlaps = overlap_from != 0 && last.brick_cells > 1;
        last.brick_cells -= last.overlaps ? 1 : 0;
        for (std::size_t axis = shape_.size(); axis-- > 0;) {
            nodes_.axes[axis].brick_words = static_cast<std::uint32_t>(words);
            words *= divide_up(shape_[axis], nodes_.axes[axis].brick_cells);
        }
        return words;
    }

    /// Overlapping saves up to a third of the cache lines that a point touches. It doubles a grid
    /// whose bricks are two nodes long; at four it saves less, but adds only a third.
    std::size_t arrange_bricks() {
        const std::size_t apart = arrange(GridLayout::bricks);
        for (const std::uint32_t length : {2U, 4U}) {
            const std::size_t overlapping = arrange(GridLayout::bricks, length);
            if (spare_.spend(nodes_.stored.bytes_of(std::max(overlapping, apart) - apart))) {
                return overlapping;
            }
        }
        return arrange(GridLayout::bricks);
    }

    /// Portable accessors always count in bricks of one shape, but take the steps from the row.
    std::size_t arrange_portable_bricks() {
        const std::size_t words = arrange(GridLayout::bricks, 2);
        return nodes_.axes.back().brick_cells > 1 ? words : arrange(GridLayout::bricks, 4);
    }

    /// So they can read row-major nodes too.
    void describe_as_bricks() {
        const std::vector<AxisLayout> row_major = nodes_.axes;
        arrange_portable_bricks();
        nodes_.kind = GridLayout::row_major;
        for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
            AxisLayout& along = nodes_.axes[axis];
            along.step_words = shape_[axis] == 1 ? 0 : row_major[axis].brick_words;
            along.brick_words = along.step_words * along.brick_cells;
        }
    }

    std::size_t choose_portable_order(std::size_t plain) {
        const std::size_t words = arrange_portable_bricks();
        const bool worth_it = options_.grid_layout == GridLayout::automatic
                                  ? options_.for_gpu && words <= 2 * plain
                                  : options_.grid_layout != GridLayout::row_major;
        return worth_it ? words : arrange(GridLayout::row_major);
    }

    std::size_t choose_order() {
        const std::size_t plain = arrange(GridLayout::row_major);
        if (!has_cells()) {
            return plain;
        }
        if (options_.portable) {
            return choose_portable_order(plain);
        }
        if (options_.grid_layout != GridLayout::automatic) {
            return options_.grid_layout == GridLayout::bricks ? arrange_bricks()
                                                              : arrange(options_.grid_layout);
        }
        if (const std::size_t words = arrange(GridLayout::corners);
            nodes_.kind == GridLayout::corners &&
            spare_.spend(nodes_.stored.bytes_of(words - plain))) {
            return words;
        }
        const std::size_t padding = arrange(GridLayout::bricks) - plain;
        const bool worth_it = options_.for_gpu && (spare_.spend(nodes_.stored.bytes_of(padding)) ||
                                                   padding <= plain / 8);
        return worth_it ? arrange_bricks() : arrange(GridLayout::row_major);
    }

    void write_stencils() {
        struct Stored {
            std::array<std::uint32_t, 6> taps;
            std::array<Real, 10> places;
        };
        for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
            if (takes_one_node(table_.definition.method_of(axis))) {
                continue;
            }
            std::vector<Stored> all;
            for (const CellStencil& stencil : stencils_of(table_, axis)) {
                std::ranges::transform(stencil.places,
                                       all.emplace_back(Stored{stencil.taps, {}}).places.begin(),
                                       [](double place) { return static_cast<Real>(place); });
            }
            nodes_.axes[axis].cell_tables_word = row_.add_copy(all);
        }
        if (has_coefficients(table_.definition)) {
            write_fitted_values(table_, nodes_, row_);
        }
    }

    void write_spline() {
        for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
            nodes_.axes[axis].cell_tables_word = write_spline_weights(axis);
        }
        const bool wants_bricks = options_.grid_layout == GridLayout::automatic
                                      ? options_.for_gpu
                                      : options_.grid_layout != GridLayout::row_major;
        if (wants_bricks && !options_.portable) {
            shape_coefficient_brick();
        }
        write_coefficients(table_, nodes_, row_);
    }

    /// Work-items fetch a plane of the last two axes together, so a brick is flat. It doubles along
    /// each of them in turn, unless that would pad the axis by over a quarter.
    void shape_coefficient_brick() {
        const std::vector<std::size_t> shape = spline_shape(table_.lattice);
        std::size_t words = nodes_.blended.node_words;
        for (std::size_t turn = 0; turn < line_words && 2 * words <= line_words; ++turn) {
            const std::size_t axis = shape.size() - 1 - turn % 2;
            std::uint32_t& cells = nodes_.axes[axis].coefficients.brick_cells;
            if (4 * round_up(shape[axis], 2 * cells) <= 5 * shape[axis]) {
                cells *= 2;
                words *= 2;
            }
        }
    }

    std::uint32_t write_spline_weights(std::size_t axis) {
        const Knots knots = table_.exact_knots(axis);
        std::vector<Real> terms;
        for (std::size_t cell = 0; cell == 0 || cell + 1 < knots.size(); ++cell) {
            for (const Cubic& weight :
                 spline_weights(knots, table_.definition.axes[axis].log, cell)) {
                terms.insert(terms.end(), weight.begin(), weight.end());
            }
        }
        return row_.add_copy(terms);
    }

    TableLayout& layout_;
    const TableData& table_;
    NodesLayout& nodes_;
    const LayoutOptions& options_;
    TexelRow& row_;
    SpareCache& spare_;
    std::vector<std::size_t> shape_;
    std::vector<std::size_t> channels_;
    Blending blending_ = blending_of(table_.definition);
};

} // namespace

void lay_out_grid(TableLayout& layout, TexelRow& row, SpareCache& spare) {
    if (layout.data().definition.precision == Precision::f32) {
        GridWriter<float>(layout, row, spare).write();
    } else {
        GridWriter<double>(layout, row, spare).write();
    }
}

} // namespace texeldb::detail
