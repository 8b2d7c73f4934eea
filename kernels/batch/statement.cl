// What statements compute with. engine/plan/operators.cpp is the host's twin.

INLINE bool texeldb_add_overflows_i64(i64 a, i64 b) {
    const i64 sum = i64(u64(a) + u64(b));
    return ((a ^ sum) & (b ^ sum)) < 0;
}

INLINE bool texeldb_subtract_overflows_i64(i64 a, i64 b) {
    return ((a ^ b) & (a ^ i64(u64(a) - u64(b)))) < 0;
}

INLINE bool texeldb_multiply_overflows_i64(i64 a, i64 b) {
    return mul_hi(a, b) != i64(u64(a) * u64(b)) >> 63;
}

INLINE bool texeldb_quotient_overflows_i64(i64 a, i64 b) { return u64(a) == u64(1) << 63 && b == -1; }
INLINE bool texeldb_add_overflows_u64(u64 a, u64 b) { return a + b < a; }
INLINE bool texeldb_subtract_overflows_u64(u64 a, u64 b) { return a < b; }
INLINE bool texeldb_multiply_overflows_u64(u64 a, u64 b) { return mul_hi(a, b) != 0; }

// A CPU traps on a divisor of 0, and on the least integer over -1.
INLINE i64 texeldb_quotient_i64(i64 a, i64 b) {
    return b == -1 ? i64(0 - u64(a)) : a / (b == 0 || b == -1 ? 1 : b);
}

INLINE i64 texeldb_remainder_i64(i64 a, i64 b) { return a % (b == 0 || b == -1 ? 1 : b); }
INLINE u64 texeldb_quotient_u64(u64 a, u64 b) { return a / (b == 0 ? 1 : b); }
INLINE u64 texeldb_remainder_u64(u64 a, u64 b) { return a % (b == 0 ? 1 : b); }
INLINE i64 texeldb_floor_quotient_i64(i64 a, i64 b) { return a / b - (a % b < 0); }

INLINE u64 texeldb_size_i64(i64 x) { return x < 0 ? 0 - u64(x) : u64(x); }
INLINE u64 texeldb_size_u64(u64 x) { return x; }

// Whether its first and last 1 span more than that many bits.
INLINE bool texeldb_has_more_digits(u64 size, u32 digits) {
    return size != 0 && size >> digits >= (size & (0 - size));
}

// Floats as unsigned integers in the same order, with every NaN as the greatest.
INLINE u32 texeldb_key_u32(u32 bits) {
    return (bits & 0x7FFFFFFFu) > 0x7F800000u ? ~0u : texeldb_order_u32(bits, 0x80000000u);
}

INLINE u64 texeldb_key_u64(u64 bits) {
    return bits << 1 > 0xFFE0000000000000ul ? ~u64(0) : texeldb_order_u64(bits, u64(1) << 63);
}

// OpenCL's float root may be 3 ulp off. One correction makes the root of 9 exactly 3.
INLINE float texeldb_root(float x) {
    UNFUSED
    const float rough = sqrt(x);
    return x > texeldb_two_to(-100) && x < texeldb_two_to(126) ? rough + fma(-rough, rough, x) / (2 * rough) : rough;
}

// How many of the ascending keys are below `key`.
INLINE u32 texeldb_count_below(GLOBAL const u64* keys, u32 count, u64 key) {
    u32 below = 0;
    while (count > 0) {
        const u32 lower_half = count / 2;
        const bool passed = keys[below + lower_half] < key;
        below += passed ? lower_half + 1 : 0;
        count = passed ? count - lower_half - 1 : lower_half;
    }
    return below;
}

INLINE bool texeldb_is_among(GLOBAL const u64* keys, u32 count, u64 key) {
    return keys[min(texeldb_count_below(keys, count, key), count - 1)] == key;
}

// The year, month or day (part 0, 1 or 2) of a number of days since 1970. Years are counted from
// March, which puts each leap day last in its year, its four years, its century and its cycle.
INLINE i64 texeldb_calendar(i64 days, u32 part) {
    const i64 since_march_of_0 = days + 719468;
    const i64 cycles = texeldb_floor_quotient_i64(since_march_of_0, 146097);
    u32 day = u32(since_march_of_0 - cycles * 146097);
    const u32 centuries = min(day / 36524, 3u);
    day -= centuries * 36524;
    const u32 olympiads = day / 1461;
    const u32 years = min(day % 1461 / 365, 3u);
    day = day % 1461 - years * 365;
    // From March on, every five months have 153 days.
    const u32 months = (5 * day + 2) / 153;
    if (part == 0) {
        return 400 * cycles + 100 * centuries + 4 * olympiads + years + (months >= 10);
    }
    return part == 1 ? (months + 2) % 12 + 1 : day - (153 * months + 2) / 5 + 1;
}

INLINE u64 texeldb_split_mix(u64 state, u64 steps) {
    state += (steps + 1) * 0x9E3779B97F4A7C15ul;
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9ul;
    state = (state ^ state >> 27) * 0x94D049BB133111EBul;
    return state ^ state >> 31;
}

// The bits of a float64 in [0, 1), made without fp64.
INLINE u64 texeldb_random(u64 seed, u64 step) {
    const u64 digits = texeldb_split_mix(texeldb_split_mix(seed, 0), step) >> 11;
    const u64 shift = clz(digits) - 11;
    return digits == 0 ? 0 : ((1021 - shift) << 52) + (digits << shift);
}
