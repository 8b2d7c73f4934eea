// What statements compute with. engine/plan/operators.cpp is the host's twin.

TEXELDB_INLINE bool texeldb_add_overflows_long(long a, long b) {
    const long sum = (long)((ulong)a + (ulong)b);
    return ((a ^ sum) & (b ^ sum)) < 0;
}

TEXELDB_INLINE bool texeldb_subtract_overflows_long(long a, long b) {
    return ((a ^ b) & (a ^ (long)((ulong)a - (ulong)b))) < 0;
}

TEXELDB_INLINE bool texeldb_multiply_overflows_long(long a, long b) {
    return mul_hi(a, b) != (long)((ulong)a * (ulong)b) >> 63;
}

TEXELDB_INLINE bool texeldb_quotient_overflows_long(long a, long b) { return a == LONG_MIN && b == -1; }
TEXELDB_INLINE bool texeldb_add_overflows_ulong(ulong a, ulong b) { return a + b < a; }
TEXELDB_INLINE bool texeldb_subtract_overflows_ulong(ulong a, ulong b) { return a < b; }
TEXELDB_INLINE bool texeldb_multiply_overflows_ulong(ulong a, ulong b) { return mul_hi(a, b) != 0; }

// A CPU traps on a divisor of 0, and on the least integer over -1.
TEXELDB_INLINE long texeldb_quotient_long(long a, long b) {
    return b == -1 ? (long)(0 - (ulong)a) : a / (b == 0 || b == -1 ? 1 : b);
}

TEXELDB_INLINE long texeldb_remainder_long(long a, long b) { return a % (b == 0 || b == -1 ? 1 : b); }
TEXELDB_INLINE ulong texeldb_quotient_ulong(ulong a, ulong b) { return a / (b == 0 ? 1 : b); }
TEXELDB_INLINE ulong texeldb_remainder_ulong(ulong a, ulong b) { return a % (b == 0 ? 1 : b); }
TEXELDB_INLINE long texeldb_floor_quotient_long(long a, long b) { return a / b - (a % b < 0); }

// Whether its first and last 1 span more than that many bits.
TEXELDB_INLINE bool texeldb_has_more_digits(ulong size, uint digits) {
    return size != 0 && size >> digits >= (size & (0 - size));
}

// Floats as unsigned integers in the same order, with every NaN as the greatest.
TEXELDB_INLINE uint texeldb_key_uint(uint bits) {
    return (bits & 0x7FFFFFFFu) > 0x7F800000u ? ~0u : texeldb_order_uint(bits, 0x80000000u);
}

TEXELDB_INLINE ulong texeldb_key_ulong(ulong bits) {
    return bits << 1 > 0xFFE0000000000000ul ? ~0ul : texeldb_order_ulong(bits, 1ul << 63);
}

// The bits of the next float down. A NaN and minus infinity stay.
TEXELDB_INLINE ulong texeldb_previous(ulong bits, ulong top, ulong infinity) {
    const bool stays = (bits & (top - 1)) > infinity || bits == (top | infinity);
    return stays ? bits : bits == 0 ? top + 1 : bits & top ? bits + 1 : bits - 1;
}

// OpenCL's float root may be 3 ulp off. One correction makes the root of 9 exactly 3.
TEXELDB_INLINE float texeldb_root(float x) {
    TEXELDB_UNFUSED
    const float rough = sqrt(x);
    return x > 0x1p-100f && x < 0x1p126f ? rough + fma(-rough, rough, x) / (2 * rough) : rough;
}

// How many of the ascending keys are below `key`.
TEXELDB_INLINE uint texeldb_count_below(__global const ulong* keys, uint count, ulong key) {
    uint below = 0;
    while (count > 0) {
        const uint lower_half = count / 2;
        const bool passed = keys[below + lower_half] < key;
        below += passed ? lower_half + 1 : 0;
        count = passed ? count - lower_half - 1 : lower_half;
    }
    return below;
}

TEXELDB_INLINE bool texeldb_is_among(__global const ulong* keys, uint count, ulong key) {
    return keys[min(texeldb_count_below(keys, count, key), count - 1)] == key;
}

// The year, month or day (part 0, 1 or 2) of a number of days since 1970. Years are counted from
// March, which puts each leap day last in its year, its four years, its century and its cycle.
TEXELDB_INLINE long texeldb_calendar(long days, uint part) {
    const long since_march_of_0 = days + 719468;
    const long cycles = texeldb_floor_quotient_long(since_march_of_0, 146097);
    uint day = (uint)(since_march_of_0 - cycles * 146097);
    const uint centuries = min(day / 36524, 3u);
    day -= centuries * 36524;
    const uint olympiads = day / 1461;
    const uint years = min(day % 1461 / 365, 3u);
    day = day % 1461 - years * 365;
    // From March on, every five months have 153 days.
    const uint months = (5 * day + 2) / 153;
    if (part == 0) {
        return 400 * cycles + 100 * centuries + 4 * olympiads + years + (months >= 10);
    }
    return part == 1 ? (months + 2) % 12 + 1 : day - (153 * months + 2) / 5 + 1;
}

TEXELDB_INLINE ulong texeldb_split_mix(ulong state, ulong steps) {
    state += (steps + 1) * 0x9E3779B97F4A7C15ul;
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9ul;
    state = (state ^ state >> 27) * 0x94D049BB133111EBul;
    return state ^ state >> 31;
}

// The bits of a float64 in [0, 1), made without fp64.
TEXELDB_INLINE ulong texeldb_random(ulong seed, ulong step) {
    const ulong digits = texeldb_split_mix(texeldb_split_mix(seed, 0), step) >> 11;
    const ulong shift = clz(digits) - 11;
    return digits == 0 ? 0 : ((1021 - shift) << 52) + (digits << shift);
}
