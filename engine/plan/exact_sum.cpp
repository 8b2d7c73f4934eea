#include "plan/exact_sum.hpp"

namespace texeldb::detail {
namespace {

// NOLINTBEGIN(readability-identifier-naming): the dialect's words.
using i32 = std::int32_t;
using i64 = std::int64_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
// NOLINTEND(readability-identifier-naming)

int clz(u64 bits) { return std::countl_zero(bits); }

#define INLINE inline
#define STRUCT(name) struct name
#include <batch/rounding.cl>
#undef INLINE
#undef STRUCT

struct Magnitude {
    texeldb_digits top;
    bool negative;
};

Magnitude magnitude_of(std::span<const std::int64_t> limbs, i64 sign = 1) {
    texeldb_carrying sum{};
    for (const i64 limb : limbs) {
        texeldb_carry(&sum, sign * (limb & 0xFFFFFFFF), sign * (limb >> 32));
    }
    texeldb_carry(&sum, 0, 0);
    texeldb_carry(&sum, 0, 0);
    return sum.carry < 0 ? magnitude_of(limbs, -1) : Magnitude{sum.top, sign < 0};
}

} // namespace

double ExactSum::rounded(std::uint64_t divisor) const {
    const auto [top, negative] = magnitude_of(limbs);
    const int exponent = 32 * (static_cast<int>(first_limb) - int{unit_limb});
    return std::bit_cast<double>(texeldb_real_sum(top, negative, exponent, specials, divisor));
}

std::optional<Datum> ExactSum::as_integer(Type type) const {
    const auto [top, negative] = magnitude_of(limbs);
    return texeldb_sum_fits(top, negative, type != Type::uint64)
               ? std::optional(Datum{texeldb_integer_sum(top, negative)})
               : std::nullopt;
}

} // namespace texeldb::detail
