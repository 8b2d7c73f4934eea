// Types and conversions that every accessor may use.

// float16 and float64 travel as bits, so that they need no extension. They are structs, so that
// using one as a number by mistake does not compile.
STRUCT(texeldb_f16) {
    u16 bits;
};

STRUCT(texeldb_f64) {
    u64 bits;
};

INLINE texeldb_f16 texeldb_f16_from_bits(u16 bits) {
    const texeldb_f16 value = {bits};
    return value;
}

INLINE texeldb_f64 texeldb_f64_from_bits(u64 bits) {
    const texeldb_f64 value = {bits};
    return value;
}

// An IP address or a UUID, as the number that its bytes spell.
STRUCT(texeldb_u128) {
    u64 high;
    u64 low;
};

INLINE texeldb_u128 texeldb_u128_of(u64 high, u64 low) {
    const texeldb_u128 value = {high, low};
    return value;
}

INLINE texeldb_u128 texeldb_ipv4(u32 address) { return texeldb_u128_of(u64(0), U64(0xFFFFu, 0u) | u64(address)); }

INLINE u32 texeldb_reverse_bytes(u32 word) {
    return word << 24 | (word & 0xFF00u) << 8 | (word >> 8 & 0xFF00u) | word >> 24;
}

// From its sixteen bytes as they lie in memory.
INLINE texeldb_u128 texeldb_u128_from_bytes(u32x4 bytes) {
    return texeldb_u128_of(join_words(texeldb_reverse_bytes(bytes.y), texeldb_reverse_bytes(bytes.x)),
                           join_words(texeldb_reverse_bytes(bytes.w), texeldb_reverse_bytes(bytes.z)));
}

INLINE float texeldb_two_to(i32 power) { return as_float(u32(127 + power) << 23); }

INLINE float texeldb_f16_to_float(texeldb_f16 value) {
    const u32 magnitude = u32(value.bits) & 0x7FFFu;
    const u32 rebias = magnitude >= 0x7C00u ? 0x70000000u : 0x38000000u;
    const u32 bits =
        magnitude < 0x400u ? as_u32(to_float(magnitude) * texeldb_two_to(-24)) : (magnitude << 13) + rebias;
    return as_float(bits | (u32(value.bits) & 0x8000u) << 16);
}

// Rounds to nearest, ties to even.
INLINE float texeldb_f64_to_float(texeldb_f64 value) {
    const u32 sign_bit = u32(value.bits >> 32) & 0x80000000u;
    const i32 exponent = i32(u32(value.bits >> 52) & 0x7FFu) - 896;
    const u64 fraction = value.bits & U64(0xFFFFFu, 0xFFFFFFFFu);
    if (exponent >= 255) {
        return as_float(sign_bit | (exponent == 1151 && fraction != 0 ? 0x7FC00000u : 0x7F800000u));
    }
    const i32 dropped = exponent > 0 ? 29 : min(30 - exponent, 62);
    const u64 digits = fraction | u64(1) << 52;
    const u64 kept = (digits + (u64(1) << (dropped - 1)) - 1 + (digits >> dropped & u64(1))) >> dropped;
    return as_float(sign_bit | ((u32(max(exponent - 1, 0)) << 23) + u32(kept)));
}

INLINE texeldb_f64 texeldb_f64_from_float(float value) {
    const u32 magnitude = as_u32(value) & 0x7FFFFFFFu;
    const u32 denormal_by = max(clz(magnitude), 8u) - 8;
    const u64 rebias = u64(magnitude >= 0x7F800000u ? 1792u : 896 - denormal_by);
    const u64 bits = (u64(magnitude << denormal_by) << 29) + (rebias << 52);
    return texeldb_f64_from_bits((magnitude == 0 ? u64(0) : bits) | u64(as_u32(value) >> 31) << 63);
}

#if HAS_FP64
INLINE double texeldb_f64_to_double(texeldb_f64 value) { return as_double(value.bits); }

INLINE texeldb_f64 texeldb_f64_from_double(double value) { return texeldb_f64_from_bits(as_u64(value)); }
#endif

INLINE u32x4 texeldb_four_of(u32 word) { return u32x4(word, word, word, word); }

INLINE u32x4 texeldb_two_of(u32x2 pair) { return u32x4(pair.x, pair.y, pair.x, pair.y); }

// The pair of a texel's words that holds word `word % 4`.
INLINE u32x2 texeldb_pick_pair(u32x4 texel, u32 word) {
    return (word & 2u) != 0 ? u32x2(texel.z, texel.w) : u32x2(texel.x, texel.y);
}

// Word `word % 4` of a texel.
INLINE u32 texeldb_pick(u32x4 texel, u32 word) {
    const u32x2 pair = texeldb_pick_pair(texel, word);
    return (word & 1u) != 0 ? u32(pair.y) : u32(pair.x);
}

// Element `index` of a texel of elements with that many bits.
INLINE u64 texeldb_unpack(u32x4 texel, u32 index, u32 bits) {
    if (bits == 64) {
        const u32x2 pair = texeldb_pick_pair(texel, 2 * index);
        return join_words(pair.x, pair.y);
    }
    return u64(texeldb_pick(texel, index * bits / 32) >> index * bits % 32 & 0xFFFFFFFFu >> (32 - bits));
}

// Floats as unsigned integers in the same order, with -0 and +0 as one. `top` is the sign bit.
// Comparing these is exact whatever the device does with denormals, and needs no fp64.
INLINE u32 texeldb_order_u32(u32 bits, u32 top) {
    return (bits & top) != 0 ? top - (bits ^ top) : top + bits;
}

INLINE u64 texeldb_order_u64(u64 bits, u64 top) {
    return (bits & top) != 0 ? top - (bits ^ top) : top + bits;
}

INLINE u32 texeldb_unorder_u32(u32 key, u32 top) {
    return (key & top) != 0 ? key ^ top : top | (top - key);
}

INLINE u64 texeldb_unorder_u64(u64 key, u64 top) {
    return (key & top) != 0 ? key ^ top : top | (top - key);
}
