// Careful $REAL arithmetic. Tests are on the bits, since users may build with fast-math.

#define TEXELDB_SIGN_$REAL ($KEY(1) << (32 * $WORDS - 1))
#define TEXELDB_INFINITY_$REAL ($KEY($WORDS == 1 ? 0x7F800000u : 0x7FF00000u) << 32 * ($WORDS - 1))
#define TEXELDB_NAN_$REAL as_$REAL($KEY($WORDS == 1 ? 0x7FC00000u : 0x7FF80000u) << 32 * ($WORDS - 1))

INLINE bool texeldb_is_nan_$REAL($REAL x) {
    return (as_$KEY(x) & ~TEXELDB_SIGN_$REAL) > TEXELDB_INFINITY_$REAL;
}

INLINE bool texeldb_is_finite_$REAL($REAL x) {
    return (as_$KEY(x) & ~TEXELDB_SIGN_$REAL) < TEXELDB_INFINITY_$REAL;
}

// Neither zero, denormal, infinite nor NaN.
INLINE bool texeldb_is_normal_$REAL($REAL x) {
    const $KEY exponent = as_$KEY(x) & TEXELDB_INFINITY_$REAL;
    return (exponent != 0) AND (exponent != TEXELDB_INFINITY_$REAL);
}

// Devices differ in the bits of the NaNs that they compute.
INLINE $REAL texeldb_canonical_$REAL($REAL x) {
    return texeldb_is_nan_$REAL(x) ? TEXELDB_NAN_$REAL : x;
}

// OpenCL's float division may be 2.5 ulp off. One correction makes 9 / 3 exactly 3.
INLINE $REAL texeldb_divide_$REAL($REAL a, $REAL b) {
    UNFUSED
    const $REAL rough = a / b;
    const $REAL corrected = rough + fma(-rough, b, a) / b;
    return $WORDS == 1 && texeldb_is_finite_$REAL(corrected) ? corrected : rough;
}

// log(a / b), accurate where they are close and where they are far apart.
INLINE $REAL texeldb_log_ratio_$REAL($REAL a, $REAL b) {
    UNFUSED
    const $REAL ratio = a / b;
    if (ratio > 0.5f && ratio < 2) {
        return log1p((a - b) / b);
    }
    return ratio > texeldb_two_to(-100) && ratio < texeldb_two_to(100) ? log(ratio) : log(a) - log(b);
}

// a * exp(x), where exp(x) alone might overflow.
INLINE $REAL texeldb_grow_$REAL($REAL a, $REAL x) {
    const $REAL root = exp(x * 0.5f);
    return x == 0 ? a : a * root * root;
}

// Exactly `a` at 0 and `b` at 1, even if the other is NaN, and never beyond them in between.
INLINE $REAL texeldb_lerp_$REAL($REAL a, $REAL b, $REAL t) {
    UNFUSED
    const $REAL rise = b - a;
    const $REAL mixed = texeldb_is_finite_$REAL(rise) ? fma(t, rise, a) : fma(t, b, (1 - t) * a);
    return t == 0 ? a : t == 1 ? b : mixed;
}

// Leaves a NaN alone, unlike clamp().
INLINE $REAL texeldb_clamp_$REAL($REAL x, $REAL least, $REAL greatest) {
    if (!STRICT_FLOATS && texeldb_is_nan_$REAL(x)) {
        return x;
    }
    return x < least ? least : x > greatest ? greatest : x;
}
