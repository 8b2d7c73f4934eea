#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "learn/passes.hpp"

#include <array>
#include <limits>

namespace texeldb::detail {
namespace {

template <class Real, std::uint32_t TapKind>
class HostPasses {
    using u32 = std::uint32_t; // NOLINT(readability-identifier-naming): the dialect's words.
    using Index = std::size_t;
    static constexpr u32 taps = TapKind;
#define INLINE static
#define STRUCT(name) struct name
#define UNROLL
#include <learn/stencil.cl>
#undef INLINE
#undef STRUCT
#undef UNROLL

public:
    HostPasses(const Stencil& stencil, const PassArrays& arrays)
        : stencil_(stencil), arrays_(arrays), rank_(static_cast<u32>(arrays.axes.size())) {
        for (u32 axis = 0; axis < rank_; ++axis) {
            axes_.at(axis) = static_cast<const Real*>(arrays.axes[axis].nodes);
            counts_.at(axis) = arrays.axes[axis].count;
            check_order(axis);
        }
    }

    void run(Pass pass) const {
        std::fill_n(out_, stencil_.out_size(pass, arrays_), Real(0));
        // Points share nodes, so one thread pushes them all, which also makes the sums repeatable.
        const std::size_t block = pass == Pass::push ? arrays_.point_count + 1 : 4096;
        parallel_blocks(arrays_.point_count, block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t point = begin; point < end; ++point) {
                (this->*(pass == Pass::pull   ? &HostPasses::pull
                         : pass == Pass::push ? &HostPasses::push
                                              : &HostPasses::slope))(point);
            }
        });
    }

private:
    void check_order(u32 axis) const {
        for (u32 node = 0; node + 1 < counts_.at(axis); ++node) {
            if (!is_in_order(axes_.at(axis), counts_.at(axis), node)) {
                fail(
                    ErrorKind::data,
                    "axis {} must strictly ascend or descend, but in float{} it has {} and then {}",
                    axis, 8 * sizeof(Real), axes_.at(axis)[node], axes_.at(axis)[node + 1]);
            }
        }
    }

    /// Calls `visit(answer, node, weight)` for each channel of each tap, unless the point has no
    /// answer.
    template <class Visit>
    bool visit_taps(std::size_t point, u32 orders, const Visit& visit) const {
        std::array<Place, 6> places;
        const bool found = locate(axes_.data(), counts_.data(), rank_, edges_, orders,
                                  points_ + point * rank_, places.data());
        for (u32 number = 0; found && number < tap_count(rank_); ++number) {
            const Tap tap = tap_of(places.data(), counts_.data(), rank_, number);
            for (std::size_t channel = 0; tap.weight != 0 && channel < channels_; ++channel) {
                visit(point * channels_ + channel, tap.node * channels_ + channel, tap.weight);
            }
        }
        return found;
    }

    void pull(std::size_t point) const {
        const auto add = [&](std::size_t answer, std::size_t node, Real weight) {
            out_[answer] += weight * values_[node];
        };
        if (!visit_taps(point, orders_, add) && stencil_.fills_with_nan) {
            std::fill_n(out_ + point * channels_, channels_,
                        std::numeric_limits<Real>::quiet_NaN());
        }
    }

    void push(std::size_t point) const {
        visit_taps(point, orders_, [&](std::size_t answer, std::size_t node, Real weight) {
            out_[node] += weight * given_[answer];
        });
    }

    void slope(std::size_t point) const {
        thread_local std::vector<Real> slopes;
        const std::size_t first = point * channels_;
        for (u32 axis = 0; axis < rank_; ++axis) {
            slopes.assign(channels_, 0);
            visit_taps(point, orders_ + (1U << 4 * axis),
                       [&](std::size_t answer, std::size_t node, Real weight) {
                           slopes[answer - first] += weight * values_[node];
                       });
            for (std::size_t channel = 0; channel < channels_; ++channel) {
                const Real slope = slopes[channel];
                out_[point * rank_ + axis] +=
                    slope != 0 ? along_slope(given_[first + channel], slope) : 0;
            }
        }
    }

    const Stencil& stencil_;
    const PassArrays& arrays_;
    u32 rank_;
    u32 edges_ = stencil_.packed_edges();
    u32 orders_ = stencil_.packed_orders();
    std::size_t channels_ = arrays_.channels;
    const Real* values_ = static_cast<const Real*>(arrays_.values);
    const Real* points_ = static_cast<const Real*>(arrays_.points);
    const Real* given_ = static_cast<const Real*>(arrays_.given);
    Real* out_ = static_cast<Real*>(arrays_.out);
    std::array<const Real*, 6> axes_{};
    std::array<u32, 6> counts_{};
};

template <class Real>
void run_in(Pass pass, const Stencil& stencil, const PassArrays& arrays) {
    switch (stencil.taps()) {
    case 0:
        return HostPasses<Real, 0>(stencil, arrays).run(pass);
    case 1:
        return HostPasses<Real, 1>(stencil, arrays).run(pass);
    case 2:
        return HostPasses<Real, 2>(stencil, arrays).run(pass);
    default:
        return HostPasses<Real, 3>(stencil, arrays).run(pass);
    }
}

} // namespace

void run_on_host(Pass pass, const Stencil& stencil, const PassArrays& arrays) {
    stencil.check(arrays);
    (stencil.precision == Precision::f32 ? run_in<float> : run_in<double>)(pass, stencil, arrays);
}

} // namespace texeldb::detail
