#pragma once

#include <texeldb/table.hpp>

namespace texeldb::detail {

struct TableData;

/// The knots of a whole axis, or of one curve of a family.
struct KnotRun {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    /// At a step the later row holds, and in a descending curve that is the lower side's.
    bool lower_side_holds = false;

    [[nodiscard]] std::size_t size() const { return end - begin; }
};

inline double rounded(double value, Precision precision) {
    return precision == Precision::f32 ? static_cast<float>(value) : value;
}

/// Ascending values as lookups see them: less an origin, and rounded to a precision.
struct Knots {
    std::span<const double> values;
    Precision precision = Precision::f32;
    double origin = 0;

    [[nodiscard]] double knot_for(double value) const { return rounded(value - origin, precision); }
    double operator[](std::size_t knot) const { return knot_for(values[knot]); }
    [[nodiscard]] std::size_t size() const { return values.size(); }
    [[nodiscard]] double front() const { return (*this)[0]; }
    [[nodiscard]] double back() const { return (*this)[size() - 1]; }
    [[nodiscard]] Knots part(std::size_t begin, std::size_t end) const {
        return {values.subspan(begin, end - begin), precision, origin};
    }
};

/// How an axis's nodes become its knots, which ascend and end with the first again, a period
/// later, if it wraps. `TableData::knots` gives them.
struct AxisKnots {
    std::size_t count = 0;
    /// Each knot's value, and its place among the nodes. Empty where the nodes are so arranged.
    std::vector<double> values;
    std::vector<std::uint32_t> nodes;
    /// One; in a family, one for each slot of the key index, empty where the slot is.
    std::vector<KnotRun> runs;
    std::size_t stride = 1; ///< Rows from one node to the next.
    Spacing spacing = Spacing::uneven;
    double origin = 0;
    /// Whole multiples of this are taken off a coordinate beyond the ends: the period of an axis
    /// that wraps, or a `Meridians::cycle`. Otherwise 0.
    double period = 0;
    std::optional<double> east_end; ///< The last node of a longitude that runs across the seam.
    /// Two nodes on one meridian whose values differ, of which the second is not used. The builder
    /// refuses that, but an older pack may hold it.
    std::optional<std::pair<std::size_t, std::size_t>> clash;

    [[nodiscard]] std::size_t node_of(std::size_t knot) const {
        return nodes.empty() ? knot : nodes[knot];
    }
};

struct Lattice {
    std::vector<AxisKnots> axes;
    /// For each column: whether a point inside the grid can find it null.
    std::vector<bool> has_holes;

    /// The number of knots along each axis.
    [[nodiscard]] std::vector<std::size_t> shape() const;
};

/// Refuses whatever makes a grid ambiguous or unusable, naming the place.
Lattice make_lattice(const TableData& table);

/// The first of those checks: that the method suits the axes, and the axes the number of values.
void check_grid_shape(const TableData& table);

/// Whether float32 knots keep the axis's nodes apart, perhaps with the help of an origin.
bool float32_resolves(const Axis& axis, bool without_origin);

/// In ascending order.
std::vector<double> distinct(std::vector<double> values);

Spacing spacing_of(const Knots& knots);
inline Spacing spacing_of(std::span<const double> nodes) {
    return spacing_of(Knots{nodes, Precision::f64});
}

/// "x = 1, y = 2.5".
std::string describe_node(const TableData& table, std::size_t row);

/// The checks of `make_lattice` that concern the channels.
void check_channels(const TableData& table, const Lattice& lattice);

/// Sets `has_holes`.
void survey_channels(const TableData& table, Lattice& lattice);

} // namespace texeldb::detail
