// Highway compiles this file once for each instruction set.

#include "host/simd/grid_loops.hpp"

#include <limits>
#include <numeric>

// Highway's own choice at run time would need its library. Only x86 has a choice worth making.
#if defined(__x86_64__) && defined(__GNUC__)
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | (HWY_AVX3 - 1))
#else
#define HWY_COMPILE_ONLY_STATIC
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/grid_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace texeldb::detail::HWY_NAMESPACE {

#if HWY_NATIVE_FMA

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
struct Loops {
    using Reals = hn::CappedTag<Real, most_lanes>;
    using Indexes = hn::RebindToSigned<Reals>;
    using Vector = hn::Vec<Reals>;
    using IndexVector = hn::Vec<Indexes>;
    using Cells = typename PlainAxis<Real>::Cells;

    static Vector all(Real value) { return hn::Set(Reals(), value); }
    static IndexVector index(std::size_t value) {
        return hn::Set(Indexes(), static_cast<NodeIndex<Real>>(value));
    }
    static Vector gather(const Real* from, IndexVector places) {
        return hn::GatherIndex(Reals(), from, places);
    }
    static auto is_finite(Vector x) {
        return hn::Le(hn::Abs(x), all(std::numeric_limits<Real>::max()));
    }

    static Vector knot(const PlainAxis<Real>& axis, IndexVector number) {
        if (!axis.steps) {
            return gather(axis.knots, number);
        }
        const Vector i = hn::ConvertTo(Reals(), number);
        const auto step = [&](std::size_t part) { return static_cast<Real>((*axis.steps)[part]); };
        return hn::MulAdd(i, all(step(0)), hn::MulAdd(i, all(step(1)), all(axis.first)));
    }

    /// The guess is within half a cell, so one comparison with the nearest knot settles it.
    static IndexVector guess(const PlainAxis<Real>& axis, Vector within) {
        const Vector place =
            hn::MulAdd(hn::Sub(within, all(axis.first)), all(axis.scale), all(Real(0.5)));
        const IndexVector nearest = hn::ConvertTo(Indexes(), place);
        const auto is_below = hn::RebindMask(Indexes(), hn::Lt(within, knot(axis, nearest)));
        return hn::Min(hn::Add(nearest, hn::VecFromMask(Indexes(), is_below)),
                       index(axis.count - 2));
    }

    static IndexVector search(const PlainAxis<Real>& axis, Vector within) {
        IndexVector low = index(0);
        for (std::size_t left = axis.count - 1; left > 1; left -= left / 2) {
            const IndexVector middle = hn::Add(low, index(left / 2));
            const auto reached =
                hn::RebindMask(Indexes(), hn::Le(gather(axis.knots, middle), within));
            low = hn::IfThenElse(reached, middle, low);
        }
        return low;
    }

    /// As `texeldb_span_in`.
    static Vector fraction(const PlainAxis<Real>& axis, Vector x, Vector from, Vector to) {
        const Vector almost_one = all(1 - std::numeric_limits<Real>::epsilon() / 2);
        const Vector width = hn::Sub(to, from);
        const Vector way = hn::Sub(x, from);
        Vector t = hn::Div(axis.extrapolates ? way : all(1), width);
        if (!axis.extrapolates) {
            const Vector rough = hn::Mul(way, t);
            t = hn::MulAdd(hn::NegMulAdd(rough, width, way), t, rough);
        } else if constexpr (sizeof(Real) == 4) {
            const Vector corrected = hn::Add(t, hn::Div(hn::NegMulAdd(t, width, way), width));
            t = hn::IfThenElse(is_finite(corrected), corrected, t);
        }
        t = hn::IfThenElse(hn::Or(hn::Lt(t, almost_one), hn::Gt(x, to)), t, almost_one);
        return hn::IfThenElse(hn::Eq(x, to), all(1), t);
    }

    static void place(const PlainAxis<Real>& axis, std::size_t count, AxisTile<Real>& tile) {
        const Vector first = all(axis.first);
        const Vector last = all(axis.last);
        for (std::size_t i = 0; i < count; i += hn::Lanes(Reals())) {
            const Vector x = hn::LoadU(Reals(), &tile.x[i]);
            const Vector within =
                hn::IfThenElse(hn::Ge(x, first), hn::IfThenElse(hn::Gt(x, last), last, x), first);
            const auto inside = axis.clamps         ? hn::Eq(x, x)
                                : axis.extrapolates ? is_finite(x)
                                                    : hn::Eq(x, within);
            if (axis.cells != Cells::given) {
                const IndexVector low =
                    axis.cells == Cells::guessed ? guess(axis, within) : search(axis, within);
                hn::StoreU(low, Indexes(), &tile.low[i]);
                hn::StoreU(knot(axis, low), Reals(), &tile.from[i]);
                hn::StoreU(knot(axis, hn::Add(low, index(1))), Reals(), &tile.to[i]);
            }
            const Vector t =
                fraction(axis, axis.extrapolates ? x : within, hn::LoadU(Reals(), &tile.from[i]),
                         hn::LoadU(Reals(), &tile.to[i]));
            hn::StoreU(hn::IfThenElse(inside, t, all(std::numeric_limits<Real>::quiet_NaN())),
                       Reals(), &tile.t[i]);
        }
    }

    /// As `texeldb_lerp`.
    template <class Lanes>
    static HWY_INLINE Lanes lerp(Lanes a, Lanes b, Lanes t) {
        const hn::DFromV<Lanes> tag;
        const Lanes one = hn::Set(tag, 1);
        const Lanes rise = hn::Sub(b, a);
        const Lanes mixed =
            hn::IfThenElse(hn::Le(hn::Abs(rise), hn::Set(tag, std::numeric_limits<Real>::max())),
                           hn::MulAdd(t, rise, a), hn::MulAdd(t, b, hn::Mul(hn::Sub(one, t), a)));
        return hn::IfThenElse(hn::Eq(t, hn::Zero(tag)), a,
                              hn::IfThenElse(hn::Eq(t, one), b, mixed));
    }

    /// Interpolates along `axis` and those after it, in the cells from `i` on.
    static Vector fold(const Real* corner, const CellTile<Real>& cells, std::size_t axis,
                       std::size_t i) {
        const Real* const next = corner + cells.steps[axis];
        const Vector t = hn::LoadU(Reals(), &cells.fractions[axis][i]);
        if (axis + 1 == cells.axes) {
            const IndexVector nodes = hn::LoadU(Indexes(), &cells.nodes[i]);
            return lerp(gather(corner, nodes), gather(next, nodes), t);
        }
        return lerp(fold(corner, cells, axis + 1, i), fold(next, cells, axis + 1, i), t);
    }

    static void linear(const Real* channel, const CellTile<Real>& cells, std::size_t count,
                       Real* out) {
        for (std::size_t i = 0; i < count; i += hn::Lanes(Reals())) {
            hn::StoreU(fold(channel, cells, 0, i), Reals(), out + i);
        }
    }

    using Texel = hn::Full128<Real>;

    /// Interpolates one cell along its last axes.
    template <std::size_t Axes>
    static HWY_INLINE hn::Vec<Texel> fold_texels(const Real* corner, const CellTile<Real>& cells,
                                                 std::size_t i) {
        if constexpr (Axes == 0) {
            return hn::LoadU(Texel(), corner);
        } else {
            const std::size_t axis = cells.axes - Axes;
            return lerp(fold_texels<Axes - 1>(corner, cells, i),
                        fold_texels<Axes - 1>(corner + cells.steps[axis], cells, i),
                        hn::Set(Texel(), cells.fractions[axis][i]));
        }
    }

    template <std::size_t Axes = 1>
    static void linear_texels(const Real* channels, const CellTile<Real>& cells, std::size_t count,
                              Real* out) {
        if constexpr (Axes < most_texel_axes) {
            if (cells.axes > Axes) {
                linear_texels<Axes + 1>(channels, cells, count, out);
                return;
            }
        }
        for (std::size_t i = 0; i < count; ++i) {
            hn::StoreU(fold_texels<Axes>(channels + cells.nodes[i], cells, i), Texel(),
                       out + i * hn::Lanes(Texel()));
        }
    }

    /// The weights of one vector of points, for each tap along each axis.
    using Taps = std::array<std::array<std::array<Real, most_lanes>, 4>, limits::axes>;

    static void weigh(const CellTile<Real>& cells, std::size_t i, Taps& taps) {
        for (std::size_t axis = 0; axis < cells.axes; ++axis) {
            const Vector t = hn::LoadU(Reals(), &cells.fractions[axis][i]);
            const IndexVector cell = hn::ShiftLeft<4>(hn::LoadU(Indexes(), &cells.lows[axis][i]));
            for (std::size_t tap = 0; tap < 4; ++tap) {
                const Real* const terms = cells.weights[axis] + 4 * tap;
                Vector weight = gather(terms + 3, cell);
                for (std::size_t power = 3; power-- > 0;) {
                    weight = hn::MulAdd(t, weight, gather(terms + power, cell));
                }
                hn::StoreU(weight, Reals(), taps[axis][tap].data());
            }
        }
    }

    /// The sum over one plane's coefficients, less the level.
    static Vector sum_plane(const Real* first, const CellTile<Real>& cells, IndexVector nodes,
                            Vector level, const Taps& taps) {
        const std::size_t last = cells.axes - 1;
        Vector plane = all(0);
        for (std::size_t line = 0; line < 4; ++line) {
            Vector sum = all(0);
            for (std::size_t tap = 0; tap < 4; ++tap) {
                const Real* const node =
                    first + line * cells.steps[last - 1] + tap * cells.steps[last];
                const Vector term = hn::Sub(gather(node, nodes), level);
                const Vector weight = hn::LoadU(Reals(), taps[last][tap].data());
                sum = tap == 0 ? hn::Mul(weight, term) : hn::MulAdd(weight, term, sum);
            }
            const Vector weight = hn::LoadU(Reals(), taps[last - 1][line].data());
            plane = line == 0 ? hn::Mul(weight, sum) : hn::MulAdd(weight, sum, plane);
        }
        return plane;
    }

    /// As method_spline.cl, and in its order of planes.
    static void spline(const Real* channel, const CellTile<Real>& cells, std::size_t count,
                       Real* out) {
        const std::size_t outer_axes = cells.axes - 2;
        const Real* const middle =
            std::accumulate(cells.steps.begin(), cells.steps.begin() + cells.axes, channel);
        Taps taps{};
        for (std::size_t i = 0; i < count; i += hn::Lanes(Reals())) {
            weigh(cells, i, taps);
            const IndexVector nodes = hn::LoadU(Indexes(), &cells.nodes[i]);
            const Vector level = gather(middle, nodes);
            Vector sum = all(0);
            for (std::size_t plane = 0; plane < std::size_t{1} << 2 * outer_axes; ++plane) {
                const Real* first = channel;
                Vector weight = all(1);
                for (std::size_t axis = 0; axis < outer_axes; ++axis) {
                    const std::size_t tap = (plane >> 2 * (outer_axes - 1 - axis) & 3) ^ 1;
                    first += tap * cells.steps[axis];
                    weight = hn::Mul(weight, hn::LoadU(Reals(), taps[axis][tap].data()));
                }
                sum = hn::MulAdd(weight, sum_plane(first, cells, nodes, level, taps), sum);
            }
            hn::StoreU(hn::Add(level, sum), Reals(), out + i);
        }
    }
};

const VectorLoops* loops_for_target() {
    static constexpr VectorLoops loops{{Loops<float>::place, Loops<float>::linear,
                                        Loops<float>::linear_texels, Loops<float>::spline},
                                       {Loops<double>::place, Loops<double>::linear,
                                        Loops<double>::linear_texels, Loops<double>::spline}};
    return &loops;
}

#else

const VectorLoops* loops_for_target() { return nullptr; }

#endif

} // namespace texeldb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace texeldb::detail {

std::vector<InstructionSet> instruction_sets() {
    std::vector<InstructionSet> sets;
#ifndef HWY_COMPILE_ONLY_STATIC
    [[maybe_unused]] const bool has_avx2 = __builtin_cpu_supports("avx2") &&
                                           __builtin_cpu_supports("fma") &&
                                           __builtin_cpu_supports("bmi2");
#if HWY_TARGETS & HWY_AVX3
    if (has_avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw")) {
        sets.push_back({"AVX-512", N_AVX3::loops_for_target()});
    }
#endif
#if HWY_TARGETS & HWY_AVX2
    if (has_avx2) {
        sets.push_back({"AVX2", N_AVX2::loops_for_target()});
    }
#endif
#endif
    sets.push_back({hwy::TargetName(HWY_STATIC_TARGET), HWY_STATIC_DISPATCH(loops_for_target)()});
    return sets;
}

std::atomic<const VectorLoops*>& vector_loops() {
    static std::atomic<const VectorLoops*> in_use = instruction_sets().front().loops;
    return in_use;
}

} // namespace texeldb::detail

#endif
