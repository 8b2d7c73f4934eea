#include "host/blend.hpp"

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
            Method::grid_taps_at(texels.db(), spans[axis], layout.axes[axis].spline_weights_word);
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

template <class Real, unsigned Axes>
Blender<Real> blender_of_rank(const TableDefinition& grid) {
    if constexpr (Axes < limits::axes) {
        if (grid.axes.size() > Axes) {
            return blender_of_rank<Real, Axes + 1>(grid);
        }
    }
    if (grid.method == Method::nearest) {
        return blend_corners<Real, dialect::Nearest<Real, Axes>, 1>;
    }
    if (grid.method == Method::linear) {
        return blend_corners<Real, dialect::Linear<Real, Axes>, 1U << Axes>;
    }
    if constexpr (Axes == 1) {
        return grid.method == Method::pchip
                   ? blend_corners<Real, dialect::Hermite<Real, 1, true>, 2, 2>
                   : blend_corners<Real, dialect::Hermite<Real, 1, false>, 2, 2>;
    } else {
        return grid.method == Method::tetrahedral
                   ? blend_corners<Real, dialect::Tetrahedral<Real, 3>, 4>
                   : blend_spline<Real, Axes>;
    }
}

} // namespace

template <class Real>
Blender<Real> blender_for(const TableDefinition& grid) {
    return blender_of_rank<Real, 1>(grid);
}

template Blender<float> blender_for<float>(const TableDefinition&);
template Blender<double> blender_for<double>(const TableDefinition&);

} // namespace texeldb::detail
