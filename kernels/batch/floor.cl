// The greatest value of one type that is not above a value of another. It computes with integers
// alone, so it is exact and needs no fp64. engine/column/exact.cpp is the host's twin.

#define TEXELDB_FIT_EXACT 0u
#define TEXELDB_FIT_ABOVE 1u
#define TEXELDB_FIT_BELOW_ALL 2u
#define TEXELDB_FIT_NAN 3u

// The exponent of an infinity or a NaN.
#define TEXELDB_NOT_FINITE 4096

typedef struct {
    ulong bits;
    uint fit;
} texeldb_floor;

// digits * 2^exponent, with a sign.
typedef struct {
    ulong digits;
    int exponent;
    bool negative;
    bool is_nan;
} texeldb_number;

TEXELDB_INLINE texeldb_floor texeldb_floor_of(ulong bits, uint fit) {
    const texeldb_floor found = {bits, fit};
    return found;
}

TEXELDB_INLINE texeldb_number texeldb_split_integer(ulong bits, bool is_signed) {
    const bool negative = is_signed && (long)bits < 0;
    const texeldb_number x = {negative ? 0 - bits : bits, 0, negative, false};
    return x;
}

TEXELDB_INLINE texeldb_number texeldb_split_float(ulong bits, int digits, int bias) {
    const ulong one = (ulong)1 << (digits - 1);
    const int head = (int)(bits >> (digits - 1));
    const int exponent = head & (2 * bias + 1);
    const bool finite = exponent != 2 * bias + 1;
    const texeldb_number x = {(bits & (one - 1)) | (exponent != 0 ? one : 0),
                              finite ? max(exponent, 1) - bias - digits + 1 : TEXELDB_NOT_FINITE,
                              head != exponent, !finite && (bits & (one - 1)) != 0};
    return x;
}

// Whether several integers round to the float.
TEXELDB_INLINE bool texeldb_is_blurred(texeldb_number x) { return x.exponent > 0 && x.exponent != TEXELDB_NOT_FINITE; }

// The magnitude in units of 2^unit, cut short. It must fit in 64 bits.
TEXELDB_INLINE texeldb_floor texeldb_cut(texeldb_number x, int unit) {
    const int up = clamp(x.exponent - unit, 0, 63);
    const int down = clamp(unit - x.exponent, 0, 63);
    const ulong kept = unit - x.exponent > 63 ? 0 : x.digits >> down;
    return texeldb_floor_of(kept << up, kept << down == x.digits ? TEXELDB_FIT_EXACT : TEXELDB_FIT_ABOVE);
}

TEXELDB_INLINE texeldb_floor texeldb_floor_integer(texeldb_number x, bool is_signed) {
    const ulong greatest = ~(ulong)0 >> (is_signed ? 1 : 0);
    const ulong least = ~greatest;
    const bool too_large = x.exponent > (int)clz(x.digits);
    const texeldb_floor whole = texeldb_cut(x, 0);
    if (x.is_nan) {
        return texeldb_floor_of(greatest, TEXELDB_FIT_NAN);
    }
    if (x.negative) {
        const ulong size = whole.bits + whole.fit;
        return too_large || size > least ? texeldb_floor_of(least, TEXELDB_FIT_BELOW_ALL) : texeldb_floor_of(0 - size, whole.fit);
    }
    return too_large || whole.bits > greatest ? texeldb_floor_of(greatest, TEXELDB_FIT_ABOVE) : whole;
}

TEXELDB_INLINE texeldb_floor texeldb_floor_float(texeldb_number x, int digits, int bias) {
    const ulong one = (ulong)1 << (digits - 1);
    const ulong infinity = (ulong)(2 * bias + 1) * one;
    if (x.is_nan) {
        return texeldb_floor_of(infinity | one >> 1, TEXELDB_FIT_NAN);
    }
    // The exponent of the leading digit. Adding that digit to the bits raises theirs by one.
    const int top = x.digits == 0 ? 1 - bias : max(x.exponent + 63 - (int)clz(x.digits), 1 - bias);
    texeldb_floor size = texeldb_cut(x, top - digits + 1);
    size.bits += (ulong)(top + bias - 1) * one;
    if (top > bias) {
        size.fit = x.exponent == TEXELDB_NOT_FINITE ? TEXELDB_FIT_EXACT : TEXELDB_FIT_ABOVE;
        size.bits = infinity - size.fit;
    }
    return x.negative ? texeldb_floor_of((infinity + one) | (size.bits + size.fit), size.fit) : size;
}

// ticks * factor / divisor, one of which is 1.
TEXELDB_INLINE texeldb_floor texeldb_floor_time(long ticks, long factor, long divisor) {
    const long greatest = (long)(~(ulong)0 >> 1);
    if (ticks > greatest / factor) {
        return texeldb_floor_of((ulong)greatest, TEXELDB_FIT_ABOVE);
    }
    if (ticks < ~greatest / factor) {
        return texeldb_floor_of((ulong)~greatest, TEXELDB_FIT_BELOW_ALL);
    }
    const long rest = ticks % divisor;
    return texeldb_floor_of((ulong)(ticks / divisor * factor - (rest < 0 ? 1 : 0)), rest == 0 ? TEXELDB_FIT_EXACT : TEXELDB_FIT_ABOVE);
}
