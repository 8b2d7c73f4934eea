#pragma once

#include "plan/operators.hpp"

namespace texeldb::detail {

/// A sum of integers and floats with nothing rounded away: a fixed-point number in limbs of 32
/// bits, of which it holds only those in use.
class ExactSum {
public:
    /// The limb that counts ones. Limb 0 reaches below the least float64.
    static constexpr std::size_t unit_limb = 34;

    /// What was added besides finite numbers. kernels/batch/groups.cl has the same bits.
    enum Special : std::uint8_t { nan = 1, infinity = 2, minus_infinity = 4 };

    void add(Type type, Datum value);
    void add(const ExactSum& other);
    /// `amount` has at most 62 bits.
    void add_to_limb(std::size_t limb, std::int64_t amount);
    void add_specials(std::uint32_t specials) { specials_ |= specials; }

    /// The nearest float64 to the sum over `divisor`.
    [[nodiscard]] double rounded(std::uint64_t divisor = 1) const;
    /// A sum of integers as an int64 or a uint64; empty if it does not fit.
    [[nodiscard]] std::optional<Datum> as_integer(Type type) const;

private:
    void add_bits(bool negative, std::uint64_t magnitude, std::size_t first_bit);

    std::vector<std::int64_t> limbs_; ///< Signed and roomy, so that carrying can wait.
    std::size_t first_limb_ = 0;
    std::uint32_t specials_ = 0;
};

} // namespace texeldb::detail
