#include "layout/quantities.hpp"

#include "base/hash.hpp"
#include "table/grid/methods.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace texeldb::detail {
namespace {

template <class Real>
Real nearest_finite(double value) {
    const auto real = static_cast<Real>(value);
    return std::isinf(real) ? std::nextafter(real, Real{0}) : real;
}

std::uint64_t hash_numbers(std::span<const double> numbers, std::uint64_t seed) {
    return hash_bytes(std::as_bytes(numbers), seed);
}

/// A line that no guess can serve gets 0.
std::array<double, 2> guess_from_and_scale(const LineLayout& line) {
    if (line.spacing == Spacing::uneven || line.count == 1) {
        return {};
    }
    const bool in_logs = line.spacing == Spacing::logarithmic;
    const double from = in_logs ? std::log2(line.first) : line.first;
    const double to = in_logs ? std::log2(line.last) : line.last;
    return {from, (line.count - 1) / (to - from)};
}

} // namespace

Quantities::Quantities(const TableLayout& layout) {
    if (layout.table.kind() == TableKind::grid) {
        add_grid(layout);
    } else {
        add_rows(layout);
    }
    add("scales", layout.scales_word);
}

std::size_t Quantities::most_words(const TableData& table) {
    return line_words * (2 + 3 * table.definition.axes.size());
}

std::uint64_t Quantities::hash(std::uint64_t seed) const {
    for (const auto& [name, quantity] : by_name_) {
        seed = hash_text(name, seed ^ quantity.bits);
    }
    return seed;
}

void Quantities::write(std::span<std::uint32_t> head) const {
    std::vector<std::uint32_t> words(head.size());
    for (const auto& [name, quantity] : by_name_) {
        for (std::size_t part = 0; part < size_of(quantity.type) / 4; ++part) {
            words.at(quantity.word + part) = static_cast<std::uint32_t>(quantity.bits >> 32 * part);
        }
    }
    std::ranges::copy(words, head.begin());
}

void Quantities::add(const std::string& name, std::uint64_t bits, Type type) {
    const std::size_t words = size_of(type) / 4;
    const auto word = static_cast<std::uint32_t>(round_up(words_, words));
    by_name_[name] = {type, bits, word};
    words_ = static_cast<std::uint32_t>(word + words);
}

void Quantities::add_real(const std::string& name, double value, Type type) {
    add(name,
        type == Type::float32 ? std::bit_cast<std::uint32_t>(nearest_finite<float>(value))
                              : std::bit_cast<std::uint64_t>(nearest_finite<double>(value)),
        type);
}

void Quantities::start_texel() {
    words_ = static_cast<std::uint32_t>(round_up(words_, texel_words));
}

/// Dense keys have no buckets.
void Quantities::add_keys(const TableLayout& layout) {
    if (const auto& keys = layout.data().keys) {
        add("slot_count", layout.data().rows() == 0 ? 1 : keys->slots()); // Those with a record.
        start_texel();
        add("seed_or_first_key", keys->hash ? keys->hash->seed : keys->dense_first, Type::uint64);
        add("pilots", layout.slots.pilots_word);
        add("buckets", keys->hash ? keys->hash->pilots.size() : 0);
    }
}

void Quantities::add_search(const std::string& name, const KeyArray& keys, const Guide& guide,
                            std::size_t count) {
    start_texel();
    add(name + ".keys", keys.first_word);
    add(name + ".count", count);
    add(name + ".roots", guide.roots_texel);
    add(name + ".entries", guide.entries_texel);
    add(name + ".last_root", guide.last_root);
    add(name + ".root_shift", guide.root_shift);
    add(name + ".root_origin", guide.root_origin, keys.wide ? Type::uint64 : Type::uint32);
}

void Quantities::add_rows(const TableLayout& layout) {
    const RowsLayout& rows = layout.rows;
    add("rows", layout.data().rows());
    add("hot", rows.hot.first_word);
    add("nulls", rows.nulls.first_word);
    add_keys(layout);
    start_texel();
    add("cold", rows.cold.first_word);
    add("places", rows.place_of_row_word.value_or(0));
    add("slots", layout.slots.records.first_word);
    if (!layout.data().segments.begins.empty()) {
        add_search("search", rows.firsts, rows.guide, layout.data().segments.rows.size());
        add("search.base", rows.firsts.base, Type::uint64);
    }
    if (layout.table.kind() == TableKind::asof) {
        add("tolerance", tolerance_bits(layout.data()), Type::uint64);
    }
    if (const auto& line = layout.data().addresses) {
        add_search("cuts", rows.cuts.addresses, rows.cuts.guide, line->cuts.size());
    }
}

void Quantities::add_line(const std::string& name, const LineLayout& line, Type real) {
    const auto [from, scale] = guess_from_and_scale(line);
    add_search(name, line.knots, line.guide, line.count);
    add_real(name + ".first", line.first, real);
    add_real(name + ".last", line.last, real);
    add_real(name + ".guess_from", from, real);
    add_real(name + ".guess_scale", scale, real);
    add(name + ".searched", line.spacing == Spacing::uneven ? 1 : 0);
    add(name + ".guess_log", line.spacing == Spacing::logarithmic ? 1 : 0);
    add(name + ".knots", line.knots_in_nodes.value_or(line.knots).first_word);
}

/// All that a portable header needs of an axis with equal steps. Any other has a count of 0.
void Quantities::add_even_lines(const TableLayout& layout) {
    const TableData& table = layout.data();
    const Type real = table.real_type();
    const auto named = [](std::size_t axis, const char* what) {
        return fmt::format("even{}.{}", axis, what);
    };
    for (std::size_t axis = 0; axis < layout.nodes.axes.size(); ++axis) {
        const LineLayout& line = layout.nodes.axes[axis].line;
        const bool has_cycle =
            table.definition.axes[axis].edge != Edge::wrap && table.lattice.axes[axis].period != 0;
        add_real(named(axis, "guess_scale"), guess_from_and_scale(line)[1], real);
        add(named(axis, "count"), line.guess_is_close() && !has_cycle ? line.count : 0);
    }
    start_texel();
    for (std::size_t axis = 0; axis < layout.nodes.axes.size(); ++axis) {
        const LineLayout& line = layout.nodes.axes[axis].line;
        const std::array steps = line.steps.value_or(std::array{0.0, 0.0});
        add_real(named(axis, "first"), line.first, real);
        add_real(named(axis, "last"), line.last, real);
        add_real(named(axis, "step_high"), steps[0], real);
        add_real(named(axis, "step_low"), steps[1], real);
    }
}

void Quantities::add_axis(const TableLayout& layout, std::size_t axis) {
    const Type real = layout.data().real_type();
    const AxisLayout& along = layout.nodes.axes[axis];
    const AxisKnots& made = layout.data().lattice.axes[axis];
    const auto named = [&](std::string_view what) { return fmt::format("{}{}", what, axis); };
    add_line(named("line"), along.line, real);
    add(named("lower_side_holds"), made.runs[0].lower_side_holds ? 1 : 0);
    add_real(named("period"), made.period, real);
    if (along.input) {
        add_line(named("input"), *along.input, real);
        add(named("input_values"), along.input_values_word);
    }
    start_texel();
    const auto& listed = (along.input ? *along.input : along.line).exact_knots;
    add(named("exact_knots"), listed ? listed->first_word : 0);
    add_real(named("exact_origin"), made.origin, Type::float64);
    add_real(named("exact_period"), along.input ? 0 : made.period, Type::float64);
    add(named("spline_weights"), along.cell_tables_word);
    add(named("spline_step"), along.coefficients.brick_words);
}

void Quantities::add_grid(const TableLayout& layout) {
    const NodesLayout& nodes = layout.nodes;
    add("nodes", nodes.first_word);
    for (std::size_t axis = 0; axis < nodes.axes.size(); ++axis) {
        add(fmt::format("brick_words{}", axis), nodes.axes[axis].brick_words);
        add(fmt::format("step_words{}", axis), nodes.axes[axis].step_words);
    }
    for (std::size_t axis = 0; axis < nodes.axes.size(); ++axis) {
        add_real(fmt::format("origin{}", axis), layout.data().lattice.axes[axis].origin,
                 layout.data().real_type());
    }
    if (nodes.bins) {
        start_texel();
        add("slots", layout.slots.records.first_word);
        add("hints", nodes.bins->hints_word);
        add_keys(layout);
        add_line("bins", nodes.bins->line, layout.data().real_type());
    } else {
        add_even_lines(layout);
    }
    for (std::size_t axis = 0; axis < nodes.axes.size(); ++axis) {
        add_axis(layout, axis);
    }
    add("spline", nodes.spline_word);
    add("rows", layout.data().rows());
    if (layout.is_portable()) { // Otherwise only a header needs it, and it takes a pass to make.
        add("axes", axes_identity(layout.data()), Type::uint64);
    }
}

std::uint64_t axes_identity(const TableData& table) {
    std::uint64_t hash = 0;
    for (std::size_t number = 0; number < table.lattice.axes.size(); ++number) {
        const Axis& axis = table.definition.axes[number];
        const AxisKnots& made = table.lattice.axes[number];
        hash = hash_numbers(table.knots(number).values, hash);
        hash = hash_text(fmt::format("{} {} {} {} {} {}", to_string(axis.edge), axis.log,
                                     to_string(axis.precision), made.origin, made.period,
                                     made.runs[0].lower_side_holds),
                         hash);
        if (moves_onto_nodes(table.definition, number)) {
            hash = hash_text(to_string(table.definition.method_of(number)), hash);
        }
        if (axis.input) {
            hash = hash_text(to_string(axis.input->edge),
                             hash_numbers(axis.input->to, hash_numbers(axis.input->from, hash)));
        }
    }
    return hash | 1;
}

} // namespace texeldb::detail
