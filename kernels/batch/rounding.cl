// From the limbs of an exact sum, as engine/plan/exact_sum.hpp describes them, to its answer. The
// host compiles this too. It needs no fp64.

// The last six digits of 32 bits among those so far.
STRUCT(texeldb_digits) {
    u64 high;
    u64 middle;
    u64 low;
    u32 lost; // Not 0 if a digit below those is not.
    i32 count;
};

STRUCT(texeldb_carrying) {
    i64 carry; // Two limbs past the last, this is -1 for a negative sum and otherwise 0.
    texeldb_digits latest;
    texeldb_digits top; // As they were at the last digit that was not 0.
};

// Takes the next limb, which is low + high * 2^32.
INLINE void texeldb_carry(texeldb_carrying* sum, i64 low, i64 high) {
    const i64 total = sum->carry + low;
    sum->carry = (total >> 32) + high;
    sum->latest.lost |= u32(sum->latest.low);
    sum->latest.low = sum->latest.low >> 32 | sum->latest.middle << 32;
    sum->latest.middle = sum->latest.middle >> 32 | sum->latest.high << 32;
    sum->latest.high = sum->latest.high >> 32 | u64(total) << 32;
    ++sum->latest.count;
    if (u32(total) != 0) {
        sum->top = sum->latest;
    }
}

// The nearest float64 to digits * 2^exponent, where one of the top two digits is 1.
INLINE u64 texeldb_nearest_bits(u64 digits, bool inexact, i32 exponent) {
    const u32 spare = u32(digits >> 63 == 0);
    const i32 biased = exponent - i32(spare) + 63 + 1023;
    const u64 cut = digits << spare >> 2 | u64(inexact || (digits << spare & 3) != 0);
    const i32 dropped = biased > 0 ? 9 : biased > -53 ? 10 - biased : 63;
    const u64 kept = (cut + (u64(1) << (dropped - 1)) - 1 + (cut >> dropped & 1)) >> dropped;
    return biased >= 2047 ? u64(2047) << 52 : (u64(biased > 0 ? biased - 1 : 0) << 52) + kept;
}

// The bits of the nearest float64 to a magnitude over `divisor`. Its first digit counts
// 2^`exponent`.
INLINE u64 texeldb_divided_bits(texeldb_digits top, i32 exponent, u64 divisor) {
    const u32 zeros = u32(clz(top.high));
    u64 rest = top.high << zeros | top.middle >> 1 >> (63 - zeros);
    u64 next = top.middle << zeros | top.low >> 1 >> (63 - zeros);
    const bool lost = top.lost != 0 || top.low << zeros != 0;
    exponent += 32 * (top.count - 2) - i32(zeros);
    if (divisor == 1) {
        return texeldb_nearest_bits(rest, lost || next != 0, exponent);
    }
    const u32 raised = u32(clz(divisor));
    u64 quotient = 0;
    bool over = false;
    for (u32 bit = 0; bit < 64; ++bit) {
        const bool goes = over || rest >= divisor << raised;
        rest -= goes ? divisor << raised : 0;
        quotient = quotient << 1 | u64(goes);
        over = rest >> 63 != 0;
        rest = rest << 1 | next >> 63;
        next <<= 1;
    }
    return texeldb_nearest_bits(quotient, lost || over || rest != 0, exponent - 63 + i32(raised));
}

// `specials` has a bit for a NaN, one for infinity and one for minus infinity.
INLINE u64 texeldb_real_sum(texeldb_digits top, bool negative, i32 exponent, u32 specials, u64 divisor) {
    if (specials != 0) {
        return u64(specials == 2 ? 0x7FF0u : specials == 4 ? 0xFFF0u : 0x7FF8u) << 48;
    }
    return top.count == 0 ? 0 : u64(negative) << 63 | texeldb_divided_bits(top, exponent, divisor);
}

// For integers, whose first digit counts ones.
INLINE u64 texeldb_integer_sum(texeldb_digits top, bool negative) {
    const u64 magnitude = top.count == 1 ? top.high >> 32 : top.high;
    return negative ? 0 - magnitude : magnitude;
}

INLINE bool texeldb_sum_fits(texeldb_digits top, bool negative, bool is_signed) {
    const u64 bits = texeldb_integer_sum(top, negative);
    return top.count <= 2 && negative == (is_signed && bits >> 63 != 0);
}
