#pragma once

#include <texeldb/table.hpp>

/// A longitude names the same place every 360°, so its nodes can straddle the seam of their
/// convention, and a query may use the other convention.
namespace texeldb::detail {

/// 360 for a longitude in degrees and 2π for one in radians, by the axis's unit or name.
/// Otherwise 0.
double full_turn(const Axis& axis);

/// How a longitude's nodes lie round the globe. For any other axis it changes nothing.
struct Meridians {
    /// Nodes up to this one lie a turn further east, after the others.
    std::optional<double> last_moved{};
    /// A turn, if the nodes cover only a region.
    double cycle = 0;

    /// In a family, the nodes are those of all the curves.
    Meridians(const Axis& axis, bool is_family);

    [[nodiscard]] double in_run(double node) const {
        return last_moved && node <= *last_moved ? node + turn_ : node;
    }

private:
    double turn_;
};

} // namespace texeldb::detail
