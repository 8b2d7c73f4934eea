// The greatest value of one type that is not above a value of another. It computes with integers
// alone, so it is exact and needs no fp64. engine/column/exact.cpp is the host's twin.

#define TEXELDB_FIT_EXACT 0u
#define TEXELDB_FIT_ABOVE 1u
#define TEXELDB_FIT_BELOW_ALL 2u
#define TEXELDB_FIT_NAN 3u

// The exponent of an infinity or a NaN.
#define TEXELDB_NOT_FINITE 4096

STRUCT(texeldb_floor) {
    u64 bits;
    u32 fit;
};

// digits * 2^exponent, with a sign.
STRUCT(texeldb_number) {
    u64 digits;
    i32 exponent;
    bool negative;
    bool is_nan;
};

INLINE texeldb_floor texeldb_floor_of(u64 bits, u32 fit) {
    const texeldb_floor found = {bits, fit};
    return found;
}

INLINE texeldb_number texeldb_split_integer(u64 bits, bool is_signed) {
    const bool negative = is_signed && i64(bits) < 0;
    const texeldb_number x = {negative ? 0 - bits : bits, 0, negative, false};
    return x;
}

INLINE texeldb_number texeldb_split_float(u64 bits, i32 digits, i32 bias) {
    const u64 one = u64(1) << (digits - 1);
    const i32 head = i32(bits >> (digits - 1));
    const i32 exponent = head & (2 * bias + 1);
    const bool finite = exponent != 2 * bias + 1;
    const texeldb_number x = {(bits & (one - 1)) | (exponent != 0 ? one : 0),
                              finite ? max(exponent, 1) - bias - digits + 1 : TEXELDB_NOT_FINITE,
                              head != exponent, !finite && (bits & (one - 1)) != 0};
    return x;
}

// Whether several integers round to the float.
INLINE bool texeldb_is_blurred(texeldb_number x) { return x.exponent > 0 && x.exponent != TEXELDB_NOT_FINITE; }

// The magnitude in units of 2^unit, cut short. It must fit in 64 bits.
INLINE texeldb_floor texeldb_cut(texeldb_number x, i32 unit) {
    const i32 up = clamp(x.exponent - unit, 0, 63);
    const i32 down = clamp(unit - x.exponent, 0, 63);
    const u64 kept = unit - x.exponent > 63 ? 0 : x.digits >> down;
    return texeldb_floor_of(kept << up, kept << down == x.digits ? TEXELDB_FIT_EXACT : TEXELDB_FIT_ABOVE);
}

INLINE texeldb_floor texeldb_floor_integer(texeldb_number x, bool is_signed) {
    const u64 greatest = ~u64(0) >> (is_signed ? 1 : 0);
    const u64 least = ~greatest;
    const bool too_large = x.exponent > i32(clz(x.digits));
    const texeldb_floor whole = texeldb_cut(x, 0);
    if (x.is_nan) {
        return texeldb_floor_of(greatest, TEXELDB_FIT_NAN);
    }
    if (x.negative) {
        const u64 size = whole.bits + whole.fit;
        return too_large || size > least ? texeldb_floor_of(least, TEXELDB_FIT_BELOW_ALL) : texeldb_floor_of(0 - size, whole.fit);
    }
    return too_large || whole.bits > greatest ? texeldb_floor_of(greatest, TEXELDB_FIT_ABOVE) : whole;
}

INLINE texeldb_floor texeldb_floor_float(texeldb_number x, i32 digits, i32 bias) {
    const u64 one = u64(1) << (digits - 1);
    const u64 infinity = u64(2 * bias + 1) * one;
    if (x.is_nan) {
        return texeldb_floor_of(infinity | one >> 1, TEXELDB_FIT_NAN);
    }
    // The exponent of the leading digit. Adding that digit to the bits raises theirs by one.
    const i32 top = x.digits == 0 ? 1 - bias : max(x.exponent + 63 - i32(clz(x.digits)), 1 - bias);
    texeldb_floor size = texeldb_cut(x, top - digits + 1);
    size.bits += u64(top + bias - 1) * one;
    if (top > bias) {
        size.fit = x.exponent == TEXELDB_NOT_FINITE ? TEXELDB_FIT_EXACT : TEXELDB_FIT_ABOVE;
        size.bits = infinity - size.fit;
    }
    return x.negative ? texeldb_floor_of((infinity + one) | (size.bits + size.fit), size.fit) : size;
}

// ticks * factor / divisor, one of which is 1.
INLINE texeldb_floor texeldb_floor_time(i64 ticks, i64 factor, i64 divisor) {
    const i64 greatest = i64(~u64(0) >> 1);
    if (ticks > greatest / factor) {
        return texeldb_floor_of(u64(greatest), TEXELDB_FIT_ABOVE);
    }
    if (ticks < ~greatest / factor) {
        return texeldb_floor_of(u64(~greatest), TEXELDB_FIT_BELOW_ALL);
    }
    const i64 rest = ticks % divisor;
    return texeldb_floor_of(u64(ticks / divisor * factor - (rest < 0 ? 1 : 0)), rest == 0 ? TEXELDB_FIT_EXACT : TEXELDB_FIT_ABOVE);
}
