#pragma once

#include "plan/operators.hpp"

namespace texeldb::detail {

/// A sum with nothing rounded away: a fixed-point number whose limbs lie 32 bits apart. Each limb
/// has 64 bits and a sign, so a float32 is added to just one, and carrying can wait until the end.
/// A limb that overflows passes 1 or -1 to the next but one.
struct ExactSum {
    /// The limb that counts ones. Limb 0 reaches below the least float64.
    static constexpr std::size_t unit_limb = 34;
    static constexpr std::size_t all_limbs = 68;

    /// What was added besides finite numbers. kernels/batch/groups.cl has the same bits.
    enum Special : std::uint8_t { nan = 1, infinity = 2, minus_infinity = 4 };

    std::span<const std::int64_t> limbs;
    std::size_t first_limb = unit_limb;
    std::uint32_t specials = 0;

    /// The nearest float64 to the sum over `divisor`.
    [[nodiscard]] double rounded(std::uint64_t divisor = 1) const;
    /// A sum of integers as an int64 or a uint64; empty if it does not fit.
    [[nodiscard]] std::optional<Datum> as_integer(Type type) const;
};

} // namespace texeldb::detail
