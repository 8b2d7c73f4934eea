#include "host/axis.hpp"

#include "base/memory.hpp"
#include "layout/quantities.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

static_assert(tile_rows == loop_rows);

template <class Real>
Real real_from_bits(std::uint64_t bits) {
    return load<Real>(&bits, 0);
}

/// As `GridWriter::open_line` writes it.
template <class Real, class Line = typename dialect::Lines<Real>::Line>
Line line_from(const Quantities& quantities, const std::string& name, const LineLayout& layout,
               Edge edge) {
    const auto real = [&](const char* field) {
        return real_from_bits<Real>(quantities[name + field].bits);
    };
    const KeyArray& knots = layout.knots_in_nodes.value_or(layout.knots);
    Line line{};
    line.knots = search_of<decltype(line.knots)>(layout.knots, layout.guide, layout.count);
    line.knots_word = knots.first_word;
    line.knot_stride = knots.stride;
    line.first = real(".first");
    line.last = real(".last");
    line.guess_from = real(".guess_from");
    line.guess_scale = real(".guess_scale");
    line.searched = layout.spacing == Spacing::uneven;
    line.guess_log = layout.spacing == Spacing::logarithmic;
    line.clamps = edge == Edge::clamp;
    line.extrapolates = edge == Edge::extrapolate;
    line.wraps = edge == Edge::wrap;
    return line;
}

/// Beyond this, the guide beats a binary search.
constexpr std::size_t most_knots_searched = 1 << 11;

template <class Real>
PlainAxis<Real> plain_axis(const Knots& knots, Edge edge) {
    constexpr std::size_t most_knots_guessed = 1 << 19;
    const auto first = static_cast<Real>(knots.front());
    const auto last = static_cast<Real>(knots.back());
    const Real scale = static_cast<Real>(knots.size() - 1) / (last - first);
    const bool is_even = knots.size() <= most_knots_guessed && std::isnormal(scale) &&
                         spacing_of(knots) == Spacing::uniform;
    using Cells = typename PlainAxis<Real>::Cells;
    return {.cells = is_even                               ? Cells::guessed
                     : knots.size() <= most_knots_searched ? Cells::searched
                                                           : Cells::given,
            .count = static_cast<std::uint32_t>(knots.size()),
            .first = first,
            .last = last,
            .scale = scale,
            .clamps = edge == Edge::clamp,
            .extrapolates = edge == Edge::extrapolate};
}

/// As the end of `texeldb_locate_fine`.
float narrowed_fraction(double t) {
    constexpr double most = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(t, -most, t < 1 ? 1 - 0x1p-24 : most));
}

} // namespace

template <class Real>
HostAxis<Real>::HostAxis(const HostTexels& texels, std::size_t axis)
    : texels_(texels), table_(texels.layout().data()), number_(axis),
      layout_(texels.layout().nodes.axes[axis]) {
    const Quantities quantities(texels.layout());
    const Axis& rules = table_.definition.axes[axis];
    const std::string number = std::to_string(axis);
    line_ = line_from<Real>(quantities, "line" + number, layout_.line, rules.edge);
    line_.period = real_from_bits<Real>(quantities["period" + number].bits);
    line_.logarithmic = rules.log;
    line_.lower_side_holds = quantities["lower_side_holds" + number].bits != 0;
    if (layout_.input) {
        input_ = line_from<Real>(quantities, "input" + number, *layout_.input, rules.input->edge);
    }
    fine_ = {real_from_bits<double>(quantities["exact_origin" + number].bits),
             real_from_bits<double>(quantities["exact_period" + number].bits),
             static_cast<std::uint32_t>(quantities["exact_knots" + number].bits)};

    const Knots knots = table_.knots(axis);
    const auto is_step = [&](std::size_t knot) { return knots[knot] == knots[knot + 1]; };
    is_plain_ = !table_.keys && !input_ && !rules.log && line_.period == 0 && knots.size() > 1 &&
                !parallel_find(knots.size() - 1, is_step);
    if (!is_plain_) {
        return;
    }
    for_knots_ = plain_axis<Real>(knots, rules.edge);
    knots_.resize(for_knots_.cells == PlainAxis<Real>::Cells::given ? 0 : knots.size());
    for (std::size_t knot = 0; knot < knots_.size(); ++knot) {
        knots_[knot] = static_cast<Real>(knots[knot]);
    }
    for_knots_.knots = knots_.data();
    for_knots_.steps = layout_.line.steps;
    for_float64_ = plain_axis<double>(table_.exact_knots(axis), rules.edge);
    for_float64_.knots = table_.exact_knots(axis).values.data();
}

template <class Real>
auto HostAxis<Real>::curve(std::uint32_t slot) const -> Line {
    const SlotLayout& slots = texels_.layout().slots;
    const auto number = [&](const BitField& field) { return texels_.number(field, slot); };
    Line curve = line_;
    curve.searched = true;
    curve.knots.first_root = slot;
    curve.knots.begin = static_cast<std::uint32_t>(number(slots.begin));
    curve.knots.end = std::max(static_cast<std::uint32_t>(number(slots.end)), 1U);
    curve.lower_side_holds = number(slots.lower_side_holds) != 0;
    curve.first = real_from_bits<Real>(number(slots.first_knot));
    curve.last = real_from_bits<Real>(number(slots.last_knot));
    return curve;
}

/// As `GridWriter::write_span` writes it.
template <class Real>
auto HostAxis<Real>::locate(const Line& main, double x, CoordinateForm form) const -> Span {
    const dialect::TEXELDB db = texels_.db();
    const Line& first = input_ ? *input_ : main;
    const bool snaps = snaps_to_nodes(table_, number_, form);
    Span span;
    if constexpr (std::is_same_v<Real, double>) {
        span = Lines::locate(db, first, snaps ? dialect::texeldb_snap_double(db, first, x) : x);
    } else if (form == CoordinateForm::knot) {
        span = Lines::locate(db, first, static_cast<Real>(x));
    } else {
        span = dialect::texeldb_locate_fine(
            db, first, fine_, snaps ? dialect::texeldb_snap_fine(db, first, fine_, x) : x);
    }
    return input_ ? Lines::locate_after(db, span, layout_.input_values_word, main) : span;
}

template <class Real>
bool HostAxis<Real>::is_plain(CoordinateForm form) const {
    return is_plain_ && !snaps_to_nodes(table_, number_, form);
}

/// The guide's entry and then the knots are asked for in passes of their own.
template <class Real>
template <class Coordinate>
void HostAxis<Real>::find_far_cells(std::size_t count, AxisTile<Coordinate>& tile) const {
    const dialect::TEXELDB db = texels_.db();
    Line line = line_;
    const double origin = std::is_same_v<Coordinate, Real> ? 0 : fine_.origin;
    Tile<Real> within; // NOLINT: filled as far as needed.
    for (std::size_t i = 0; i < count; ++i) {
        const double x = tile.x[i] - origin;
        within[i] = x > line.first ? static_cast<Real>(std::min<double>(x, line.last)) : line.first;
        if (line.searched) {
            fetch_soon(
                texels_.at(Lines::first_entry(db, line.knots, Lines::sought(line, within[i]))));
        }
    }
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t low = tile.low[i] = Lines::rough_span(db, line, within[i]).low;
        fetch_soon(texels_.at(line.knots_word + low * line.knot_stride));
        fetch_soon(texels_.at(line.knots_word + (low + 1) * line.knot_stride));
    }
    const auto take = [&](std::size_t i, const auto& cell) {
        tile.low[i] = cell.low;
        tile.from[i] = cell.from;
        tile.to[i] = cell.to;
    };
    line.hinted = 1;
    for (std::size_t i = 0; i < count; ++i) {
        line.hint = static_cast<std::uint32_t>(tile.low[i]);
        if constexpr (std::is_same_v<Coordinate, Real>) {
            take(i, Lines::find_cell(db, line, within[i]));
        } else {
            take(i, dialect::texeldb_fine_cell(db, line, fine_,
                                               std::isnan(tile.x[i]) ? 0 : tile.x[i]));
        }
    }
}

template <class Real>
template <class Coordinate>
void HostAxis<Real>::place_as(const GridLoops<Coordinate>& loops,
                              const PlainAxis<Coordinate>& plain, const ColumnView& coordinates,
                              Tile<NodeIndex<Real>>& lows, Tile<Real>& fractions) const {
    const std::size_t count = coordinates.size();
    const std::size_t padded = round_up(count, most_lanes);
    AxisTile<Coordinate> tile; // NOLINT: filled as far as needed.
    std::memcpy(tile.x.data(), coordinates.data(), count * sizeof(Coordinate));
    std::fill(tile.x.begin() + count, tile.x.begin() + padded, plain.first);
    if (plain.cells == PlainAxis<Coordinate>::Cells::given) {
        find_far_cells(padded, tile);
    }
    loops.place(plain, padded, tile);
    for (std::size_t i = 0; i < padded; ++i) {
        lows[i] = static_cast<NodeIndex<Real>>(tile.low[i]);
        if constexpr (std::is_same_v<Coordinate, Real>) {
            fractions[i] = tile.t[i];
        } else {
            fractions[i] = narrowed_fraction(tile.t[i]);
        }
    }
}

template <class Real>
void HostAxis<Real>::place(const VectorLoops& loops, const ColumnView& coordinates,
                           Tile<NodeIndex<Real>>& lows, Tile<Real>& fractions) const {
    if (coordinates.type() == table_.real_type()) {
        place_as(std::get<GridLoops<Real>>(loops), for_knots_, coordinates, lows, fractions);
    } else {
        place_as(std::get<GridLoops<double>>(loops), for_float64_, coordinates, lows, fractions);
    }
}

template class HostAxis<float>;
template class HostAxis<double>;

} // namespace texeldb::detail
