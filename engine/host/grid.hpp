#pragma once

#include "host/texels.hpp"
#include "table/grid/coordinates.hpp"

namespace texeldb::detail {

/// Interpolates a block of points, with the arithmetic of the grid's accessors.
class HostGrid {
public:
    /// A key, if the grid is a family, and then a coordinate for each axis.
    struct Points {
        Arguments arguments;
        std::span<const CoordinateForm> forms;
    };

    /// A channel or its derivative along an axis, and where that goes. NaN stands for null.
    struct Wanted {
        std::size_t column = 0;
        std::optional<std::size_t> along{};
        std::byte* values = nullptr;
    };

    virtual ~HostGrid() = default;
    /// Adds a null for each point that is off the grid.
    virtual void sample(const Points& points, std::span<const Wanted> wanted,
                        std::uint8_t* nulls) const = 0;
    /// Gives NaN where there is no answer.
    virtual void invert(const Points& points, std::size_t inverse, std::byte* values) const = 0;
};

std::unique_ptr<const HostGrid> make_host_grid(const HostTexels& texels);

} // namespace texeldb::detail
