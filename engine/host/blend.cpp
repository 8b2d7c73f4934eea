#include "host/blend.hpp"

#include "table/grid/methods.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

template <class Real>
using SpanOf = typename dialect::Lines<Real>::Span;

template <class Real>
Blend<Real> blend_from(const auto& made) {
    Blend<Real> blend{made.value};
    std::ranges::copy(made.gradient, blend.gradient.begin());
    return blend;
}

template <class Method>
const std::byte* corner_of(const HostTexels& texels, const auto* spans, unsigned corner,
                           std::size_t word) {
    const NodesLayout& nodes = texels.layout().nodes;
    for (unsigned axis = 0; axis < nodes.axes.size(); ++axis) {
        const bool is_high = Method::grid_is_high(spans, corner, axis);
        word += std::size_t{is_high ? spans[axis].high : spans[axis].low} *
                nodes.axes[axis].brick_words;
    }
    return texels.at(nodes.first_word + word);
}

/// A corner has `Parts` numbers: its value, and perhaps its slope.
template <class Real, class Method, unsigned Corners, unsigned Parts = 1>
Blend<Real> blend_corners(const HostTexels& texels, const SpanOf<Real>* spans, std::size_t word,
                          bool in_logs) {
    std::array<Real, std::size_t{Corners} * Parts> nodes{};
    for (unsigned corner = 0; corner < Corners; ++corner) {
        std::memcpy(&nodes[corner * Parts], corner_of<Method>(texels, spans, corner, word),
                    Parts * sizeof(Real));
    }
    return blend_from<Real>(Method::grid_combine(spans, nodes.data(), in_logs));
}

/// As `GridWriter::write_spline_blends` writes it.
template <class Real, unsigned Axes>
Blend<Real> blend_spline(const HostTexels& texels, const SpanOf<Real>* spans, std::size_t word,
                         bool in_logs) {
    using Method = dialect::Spline<Real, Axes>;
    const NodesLayout& layout = texels.layout().nodes;
    std::array<typename Method::grid_taps, Axes> taps{};
    for (unsigned axis = 0; axis < Axes; ++axis) {
        taps[axis] =
            Method::grid_taps_at(texels.db(), spans[axis], layout.axes[axis].cell_tables_word);
    }
    auto sum = Method::grid_no_sum();
    for (unsigned plane = 0; plane < 1U << 2 * (Axes - 2); ++plane) {
        std::array<Real, 16> nodes{};
        for (unsigned i = 0; i < nodes.size(); ++i) {
            std::size_t place = layout.spline_word + word;
            for (unsigned axis = 0; axis < Axes; ++axis) {
                place += std::size_t{spans[axis].low + Method::grid_tap(plane, i, axis)} *
                         layout.axes[axis].coefficients.brick_words;
            }
            nodes[i] = load<Real>(texels.at(place), 0);
        }
        sum = Method::grid_add_plane(sum, taps.data(), plane, nodes.data());
    }
    const Real node = Method::grid_is_on_node(spans)
                          ? load<Real>(corner_of<Method>(texels, spans, 0, word), 0)
                          : 0;
    return blend_from<Real>(Method::grid_combine(spans, sum, node, in_logs));
}

/// As `GridWriter::write_blends_by_axes` writes it.
template <class Real, unsigned Axes>
Blender<Real> blender_by_axes(const HostTexels& texels) {
    using Folds = dialect::ByAxes<Real, Axes>;
    const TableDefinition& grid = texels.layout().data().definition;
    const NodesLayout& nodes = texels.layout().nodes;
    std::array<typename Folds::grid_course, Axes> planned{};
    std::ranges::transform(folding_order(grid), planned.begin(), [&](std::size_t axis) {
        const Method method = grid.method_of(axis);
        return typename Folds::grid_course{{},
                                           static_cast<std::uint32_t>(axis),
                                           taps_of(method),
                                           is_local_cubic(method),
                                           method == Method::makima,
                                           nodes.axes[axis].cell_tables_word,
                                           nodes.axes[axis].brick_words,
                                           nodes.axes[axis].coefficients.brick_words};
    });
    const typename Folds::grid_channel first{0, nodes.first_word, nodes.spline_word,
                                             has_coefficients(grid), false};
    return [=](const HostTexels& own, const SpanOf<Real>* spans, std::size_t word, bool in_logs) {
        auto courses = planned;
        std::ranges::for_each(courses, [&](auto& course) { course.span = spans[course.axis]; });
        auto channel = first;
        channel.nodes_word += word;
        channel.coefficients_word += word;
        channel.in_logs = in_logs;
        return blend_from<Real>(Folds::grid_combine(own.db(), spans, courses.data(), channel));
    };
}

template <class Real, unsigned Axes>
Blender<Real> blender_of_rank(const HostTexels& texels) {
    const TableDefinition& grid = texels.layout().data().definition;
    if constexpr (Axes < limits::axes) {
        if (grid.axes.size() > Axes) {
            return blender_of_rank<Real, Axes + 1>(texels);
        }
    }
    const Blending blending = blending_of(grid);
    if (blending == Blending::by_axes) {
        return blender_by_axes<Real, Axes>(texels);
    }
    if (blending == Blending::nearest) {
        return blend_corners<Real, dialect::Nearest<Real, Axes>, 1>;
    }
    if (blending == Blending::linear) {
        return blend_corners<Real, dialect::Linear<Real, Axes>, 1U << Axes>;
    }
    if constexpr (Axes == 1) {
        return grid.method_of(0) == Method::pchip
                   ? blend_corners<Real, dialect::Hermite<Real, 1, true>, 2, 2>
                   : blend_corners<Real, dialect::Hermite<Real, 1, false>, 2, 2>;
    } else {
        return blending == Blending::tetrahedral
                   ? blend_corners<Real, dialect::Tetrahedral<Real, 3>, 4>
                   : blend_spline<Real, Axes>;
    }
}

} // namespace

template <class Real>
Blender<Real> blender_for(const HostTexels& texels) {
    return blender_of_rank<Real, 1>(texels);
}

template Blender<float> blender_for<float>(const HostTexels&);
template Blender<double> blender_for<double>(const HostTexels&);

} // namespace texeldb::detail
