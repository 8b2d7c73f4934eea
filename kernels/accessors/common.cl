// Types and conversions that every accessor may use.

// float16 and float64 travel as bits, so that they need no extension. They are structs, so that
// using one as a number by mistake does not compile.
typedef struct {
    ushort bits;
} texeldb_f16;

typedef struct {
    ulong bits;
} texeldb_f64;

TEXELDB_INLINE texeldb_f16 texeldb_f16_from_bits(ushort bits) {
    const texeldb_f16 value = {bits};
    return value;
}

TEXELDB_INLINE texeldb_f64 texeldb_f64_from_bits(ulong bits) {
    const texeldb_f64 value = {bits};
    return value;
}

TEXELDB_INLINE float texeldb_f16_to_float(texeldb_f16 value) {
    const uint magnitude = value.bits & 0x7FFFu;
    const uint rebias = magnitude >= 0x7C00u ? 0x70000000u : 0x38000000u;
    const uint bits =
        magnitude < 0x400u ? as_uint((float)magnitude * 0x1p-24f) : (magnitude << 13) + rebias;
    return as_float(bits | (value.bits & 0x8000u) << 16);
}

// Rounds to nearest, ties to even.
TEXELDB_INLINE float texeldb_f64_to_float(texeldb_f64 value) {
    const uint sign_bit = (uint)(value.bits >> 32) & 0x80000000u;
    const int exponent = (int)(value.bits >> 52 & 0x7FF) - 896;
    const ulong fraction = value.bits & 0xFFFFFFFFFFFFFul;
    if (exponent >= 255) {
        return as_float(sign_bit | (exponent == 1151 && fraction != 0 ? 0x7FC00000u : 0x7F800000u));
    }
    const int dropped = exponent > 0 ? 29 : min(30 - exponent, 62);
    const ulong digits = fraction | 1ul << 52;
    const ulong kept = (digits + (1ul << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    return as_float(sign_bit | (((uint)max(exponent - 1, 0) << 23) + (uint)kept));
}

TEXELDB_INLINE texeldb_f64 texeldb_f64_from_float(float value) {
    const uint magnitude = as_uint(value) & 0x7FFFFFFFu;
    const uint denormal_by = max(clz(magnitude), 8u) - 8;
    const ulong rebias = magnitude >= 0x7F800000u ? 1792 : 896 - denormal_by;
    const ulong bits = ((ulong)(magnitude << denormal_by) << 29) + (rebias << 52);
    return texeldb_f64_from_bits((magnitude == 0 ? 0 : bits) | (ulong)(as_uint(value) >> 31) << 63);
}

#ifdef cl_khr_fp64
TEXELDB_INLINE double texeldb_f64_to_double(texeldb_f64 value) { return as_double(value.bits); }

TEXELDB_INLINE texeldb_f64 texeldb_f64_from_double(double value) {
    return texeldb_f64_from_bits(as_ulong(value));
}
#endif

// Word `word % 4` of a texel.
TEXELDB_INLINE uint texeldb_pick(uint4 texel, uint word) {
    const uint2 pair = word & 2 ? texel.zw : texel.xy;
    return word & 1 ? pair.y : pair.x;
}

// A texel with the pair of words that holds word `word % 4` in front.
TEXELDB_INLINE uint4 texeldb_pick_pair(uint4 texel, uint word) {
    return word & 2 ? texel.zwzw : texel;
}

// Floats as unsigned integers in the same order, with -0 and +0 as one. `top` is the sign bit.
// Comparing these is exact whatever the device does with denormals, and needs no fp64.
TEXELDB_INLINE uint texeldb_order_uint(uint bits, uint top) {
    return bits & top ? top - (bits ^ top) : top + bits;
}

TEXELDB_INLINE ulong texeldb_order_ulong(ulong bits, ulong top) {
    return bits & top ? top - (bits ^ top) : top + bits;
}

TEXELDB_INLINE uint texeldb_unorder_uint(uint key, uint top) {
    return key & top ? key ^ top : top | (top - key);
}

TEXELDB_INLINE ulong texeldb_unorder_ulong(ulong key, ulong top) {
    return key & top ? key ^ top : top | (top - key);
}
