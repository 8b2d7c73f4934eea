#pragma once

#include "base/limits.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

/// Interpolation in vector instructions. It gives the bits that the accessors in kernels/ do.
namespace texeldb::detail {

inline constexpr std::size_t loop_rows = 256;
/// The loops work on whole vectors, so their arrays are filled up to a multiple of this.
inline constexpr std::size_t most_lanes = 16;
inline constexpr std::size_t most_texel_axes = 4; ///< For `GridLoops::linear_texels`.

/// As wide as the real, for gathering.
template <class Real>
using NodeIndex = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;

/// Two or more knots that ascend.
template <class Real>
struct PlainAxis {
    /// How a coordinate finds its cell: by `scale`, by a binary search, or through the caller.
    enum class Cells : std::uint8_t { guessed, searched, given };

    Cells cells = Cells::given;
    const Real* knots = nullptr;
    std::uint32_t count = 0;
    Real first = 0;
    Real last = 0;
    Real scale = 0;
    std::optional<std::array<double, 2>> steps{}; ///< As `LineLayout::steps`.
    bool clamps = false;
    bool extrapolates = false;
};

template <class Real>
struct AxisTile {
    std::array<Real, loop_rows> x;
    std::array<NodeIndex<Real>, loop_rows> low;
    std::array<Real, loop_rows> from; ///< These two are the knots of a cell that is given.
    std::array<Real, loop_rows> to;
    std::array<Real, loop_rows> t; ///< NaN off the axis.
};

template <class Real>
struct CellTile {
    std::size_t axes;
    std::array<NodeIndex<Real>, limits::axes> steps;
    std::array<NodeIndex<Real>, loop_rows> nodes; ///< Each cell's first.
    std::array<std::array<NodeIndex<Real>, loop_rows>, limits::axes> lows;
    std::array<std::array<Real, loop_rows>, limits::axes> fractions;
    std::array<const Real*, limits::axes>
        weights; ///< Of a spline, whose nodes are its coefficients.
};

template <class Real>
struct GridLoops {
    void (*place)(const PlainAxis<Real>& axis, std::size_t count, AxisTile<Real>& tile);
    using Blend = void (*)(const Real* channel, const CellTile<Real>& cells, std::size_t count,
                           Real* out);
    Blend linear;
    Blend linear_texels; ///< The same for the 16 bytes of channels from there on, side by side.
    Blend spline;        ///< It takes no notice of points that lie on nodes.
};

using VectorLoops = std::tuple<GridLoops<float>, GridLoops<double>>;

struct InstructionSet {
    const char* name;
    const VectorLoops* loops; ///< Null if it cannot fuse a multiply and an add.
};

/// Those that this CPU has and that the loops were compiled for, the best first.
std::vector<InstructionSet> instruction_sets();
/// The loops in use: those of the best, unless a test has put others there.
std::atomic<const VectorLoops*>& vector_loops();

} // namespace texeldb::detail
