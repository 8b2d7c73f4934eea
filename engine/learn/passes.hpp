#pragma once

#include "base/lazy.hpp"
#include "base/recent_cache.hpp"
#include "device/device.hpp"

#include <texeldb/table.hpp>

/// Interpolation in a grid that is being learned. Its values change at every step, so they are read
/// where the caller has them, and are never packed or laid out.
namespace texeldb::detail {

/// The derivative of each is made of the others.
enum class Pass : std::uint8_t {
    pull,  ///< Blends `values` at each point: a row of channels for each.
    push,  ///< Its transpose: spreads `given`, which is such rows, over the nodes.
    slope, ///< For each point and axis, the derivative of the pulled row times the `given` one.
};

/// Dense arrays of one type, all on the host or all on one card. The last axis varies fastest, but
/// for the channels. Under `cubic` and `pchip`, each node's slope follows its value along each
/// axis.
struct PassArrays {
    struct Axis {
        const void* nodes = nullptr;
        std::uint32_t count = 0;
    };

    std::vector<Axis> axes{};
    const void* values = nullptr;
    const void* points = nullptr;
    const void* given = nullptr;
    void* out = nullptr;
    std::size_t point_count = 0;
    std::size_t channels = 1;
};

struct Stencil {
    Precision precision = Precision::f32;
    Method method = Method::linear;
    std::vector<Edge> edges{}; ///< For each axis. None wraps.
    std::vector<std::uint32_t>
        orders{};                ///< Of the derivative along each axis that stands for the value.
    bool fills_with_nan = false; ///< Otherwise a point without an answer pulls zeros.

    /// Refuses arrays that do not suit it.
    void check(const PassArrays& arrays) const;
    /// The elements of `out`.
    [[nodiscard]] std::size_t out_size(Pass pass, const PassArrays& arrays) const;

    // In the terms of kernels/learn/stencil.cl.
    [[nodiscard]] std::uint32_t taps() const;
    [[nodiscard]] std::uint32_t packed_edges() const;
    [[nodiscard]] std::uint32_t packed_orders() const;
};

/// Refuses an axis whose nodes are out of order.
void run_on_host(Pass pass, const Stencil& stencil, const PassArrays& arrays);

/// Runs passes on a CUDA card, and never waits for it. Any number of threads may use it.
class CardPasses {
public:
    explicit CardPasses(int ordinal);

    void run(Pass pass, const Stencil& stencil, const PassArrays& arrays,
             CUstream_st* stream) const;

private:
    [[nodiscard]] std::shared_ptr<const Kernel> kernel(const char* name, const Stencil& stencil,
                                                       const PassArrays& arrays) const;

    std::shared_ptr<const Device> device_;
    mutable RecentCache<std::string, Lazy<std::shared_ptr<const Kernel>>> kernels_{256};
};

} // namespace texeldb::detail
