#include "plan/exact_sum.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include <cmath>
#include <limits>

namespace texeldb::detail {
namespace {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;

constexpr std::int64_t limb_base = std::int64_t{1} << 32;
constexpr std::uint64_t limb_mask = 0xFFFFFFFF;

Big joined(std::span<const std::int64_t> limbs) {
    Big total = 0;
    for (const std::int64_t limb : limbs | std::views::reverse) {
        total = total * limb_base + limb;
    }
    return total;
}

/// The nearest double to `magnitude` × 2^exponent, where `magnitude` has over 54 bits, and its
/// lowest is set if there is any more below.
double nearest_double(const Big& magnitude, int exponent) {
    constexpr int least_exponent = -1074;
    const int dropped = std::max(static_cast<int>(msb(magnitude)) - 52, least_exponent - exponent);
    const Big kept = magnitude >> dropped;
    const Big twice_rest = (magnitude - (kept << dropped)) * 2;
    const Big unit = Big(1) << dropped;
    const auto digits = kept.convert_to<std::uint64_t>();
    const bool up = twice_rest > unit || (twice_rest == unit && digits % 2 == 1);
    return std::ldexp(static_cast<double>(digits + (up ? 1 : 0)), exponent + dropped);
}

} // namespace

void ExactSum::add_to_limb(std::size_t limb, std::int64_t amount) {
    for (; amount != 0; ++limb) {
        if (limbs_.empty() || limb < first_limb_) {
            limbs_.insert(limbs_.begin(), limbs_.empty() ? 0 : first_limb_ - limb, 0);
            first_limb_ = limb;
        }
        limbs_.resize(std::max(limbs_.size(), limb - first_limb_ + 1));
        std::int64_t& held = limbs_[limb - first_limb_];
        held += amount;
        amount = std::abs(held) >> 61 != 0 ? held / limb_base : 0;
        held -= amount * limb_base;
    }
}

void ExactSum::add_bits(bool negative, std::uint64_t magnitude, std::size_t first_bit) {
    for (std::size_t half = 0; half < 2; ++half) {
        const std::uint64_t moved = (magnitude >> 32 * half & limb_mask) << first_bit % 32;
        for (std::size_t part = 0; part < 2; ++part) {
            const auto amount = static_cast<std::int64_t>(moved >> 32 * part & limb_mask);
            add_to_limb(first_bit / 32 + half + part, negative ? -amount : amount);
        }
    }
}

void ExactSum::add(Type type, Datum value) {
    constexpr std::size_t unit_bit = 32 * unit_limb;
    if (!is_float(type)) {
        const bool negative = type != Type::uint64 && value.integer() < 0;
        add_bits(negative, negative ? 0 - value.bits : value.bits, unit_bit);
        return;
    }
    const double number = real_of(type, value);
    if (!std::isfinite(number)) {
        add_specials(std::isnan(number) ? nan : number > 0 ? infinity : minus_infinity);
        return;
    }
    const auto bits = std::bit_cast<std::uint64_t>(std::abs(number));
    const std::uint64_t exponent = std::max<std::uint64_t>(bits >> 52, 1);
    add_bits(number < 0, bits - ((exponent - 1) << 52), unit_bit - 1075 + exponent);
}

void ExactSum::add(const ExactSum& other) {
    for (std::size_t i = 0; i < other.limbs_.size(); ++i) {
        add_to_limb(other.first_limb_ + i, other.limbs_[i]);
    }
    add_specials(other.specials_);
}

double ExactSum::rounded(std::uint64_t divisor) const {
    using Limits = std::numeric_limits<double>;
    if (specials_ == infinity || specials_ == minus_infinity) {
        return specials_ == infinity ? Limits::infinity() : -Limits::infinity();
    }
    if (specials_ != 0) {
        return Limits::quiet_NaN();
    }
    const Big total = joined(limbs_);
    if (total == 0) {
        return 0;
    }
    constexpr int extra_bits = 128;
    Big quotient;
    Big rest;
    divide_qr(abs(total) << extra_bits, Big(divisor), quotient, rest);
    const int exponent = 32 * (static_cast<int>(first_limb_) - int{unit_limb}) - extra_bits;
    const double magnitude = nearest_double(quotient | (rest != 0 ? 1 : 0), exponent);
    return total < 0 ? -magnitude : magnitude;
}

std::optional<Datum> ExactSum::as_integer(Type type) const {
    const Big total =
        joined(limbs_) * (Big(1) << (limbs_.empty() ? 0 : 32 * (first_limb_ - unit_limb)));
    const auto [least, greatest] = extremes_of(type);
    if (total < least || total > greatest) {
        return std::nullopt;
    }
    const auto magnitude = abs(total).convert_to<std::uint64_t>();
    return Datum{total < 0 ? 0 - magnitude : magnitude};
}

} // namespace texeldb::detail
