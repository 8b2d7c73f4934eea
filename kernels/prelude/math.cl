// The dialect's $REAL mathematics, for languages that lack some of it or are loose about it.

INLINE $REAL fabs($REAL x) { return as_$REAL(as_$KEY(x) << 1 >> 1); }

INLINE $REAL fmin($REAL a, $REAL b) { return a < b ? a : b; }

#define TEXELDB_FRACTION_BITS_$REAL ($WORDS == 1 ? 23 : 52)
#define TEXELDB_BIAS_$REAL ($WORDS == 1 ? 127 : 1023)

INLINE $REAL texeldb_power_of_2_$REAL(i32 power) {
    return as_$REAL($KEY(u32(power + TEXELDB_BIAS_$REAL)) << TEXELDB_FRACTION_BITS_$REAL);
}

INLINE i32 texeldb_exponent_$REAL($REAL x) {
    return i32(u32(as_$KEY(x) << 1 >> (TEXELDB_FRACTION_BITS_$REAL + 1))) - TEXELDB_BIAS_$REAL;
}

// x * 2^power, for a power of up to twice the greatest exponent.
INLINE $REAL texeldb_scaled_$REAL($REAL x, i32 power) {
    PRECISE $REAL scaled = x * texeldb_power_of_2_$REAL(power / 2) * texeldb_power_of_2_$REAL(power - power / 2);
    return scaled;
}

// x + n log 2. The logarithm is in three parts, and the product with the first is exact.
INLINE $REAL texeldb_add_log_2s_$REAL($REAL x, i32 n) {
    const $REAL times = to_$REAL(n);
    PRECISE $REAL sum = x + times * to_$REAL(0.693145751953125f) +
                        times * (to_$REAL(1.428606765330187e-06f) + to_$REAL(5.497923148104107e-14f));
    return sum;
}

// Exact, for a finite x and a positive period.
INLINE $REAL fmod($REAL x, $REAL period) {
    $REAL rest = fabs(x);
    while (rest >= period) {
        const $REAL multiple = texeldb_scaled_$REAL(period, texeldb_exponent_$REAL(rest) - texeldb_exponent_$REAL(period));
        rest -= multiple > rest ? multiple * 0.5f : multiple;
    }
    return x < 0 ? -rest : rest;
}

// log((1 + s) / (1 - s)), for s within 0.18 of 0.
INLINE $REAL texeldb_log_series_$REAL($REAL s) {
    $REAL sum = 0;
    UNROLL
    for (i32 odd = $WORDS == 1 ? 11 : 23; odd > 0; odd -= 2) {
        sum = sum * (s * s) + 2 / to_$REAL(odd);
    }
    return s * sum;
}

INLINE $REAL log($REAL x) {
    const $KEY infinity = as_$KEY(texeldb_power_of_2_$REAL(TEXELDB_BIAS_$REAL + 1));
    if (x == 0 || as_$KEY(x) >= infinity) {
        return x == 0 ? -as_$REAL(infinity) : as_$KEY(x) == infinity ? x : as_$REAL(~$KEY(0));
    }
    const i32 boost = x < 1 ? 64 : -1; // A denormal becomes normal, and the greatest has room to grow.
    const $REAL boosted = texeldb_scaled_$REAL(x, boost);
    const i32 power = texeldb_exponent_$REAL(boosted * 1.41421356f);
    const $REAL near_1 = texeldb_scaled_$REAL(boosted, -power);
    return texeldb_add_log_2s_$REAL(texeldb_log_series_$REAL((near_1 - 1) / (near_1 + 1)), power - boost);
}

INLINE $REAL log1p($REAL x) { return x > -0.29f && x < 0.41f ? texeldb_log_series_$REAL(x / (2 + x)) : log(1 + x); }

INLINE $REAL log2($REAL x) { return log(x) / texeldb_add_log_2s_$REAL(0, 1); }

INLINE $REAL exp($REAL x) {
    if (as_$KEY(fabs(x)) > as_$KEY(texeldb_power_of_2_$REAL(TEXELDB_BIAS_$REAL + 1))) {
        return x;
    }
    const $REAL limit = TEXELDB_BIAS_$REAL; // The answer is infinite or 0 well before it.
    const $REAL within = x < -limit ? -limit : x > limit ? limit : x;
    const i32 power = i32(within * 1.44269504f + (within < 0 ? -0.5f : 0.5f));
    const $REAL rest = texeldb_add_log_2s_$REAL(within, -power);
    $REAL sum = 1;
    UNROLL
    for (i32 n = $WORDS == 1 ? 8 : 14; n > 0; --n) {
        sum = 1 + sum * rest * (1 / to_$REAL(n));
    }
    return texeldb_scaled_$REAL(sum, power);
}
