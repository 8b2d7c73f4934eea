// What the engine's own kernels need besides the accessors.

// Element `index` of a texel of elements with that many bits.
TEXELDB_INLINE ulong texeldb_element(uint4 texel, uint index, uint bits) {
    if (bits == 64) {
        return as_ulong(texeldb_pick_pair(texel, 2 * index).xy);
    }
    return texeldb_pick(texel, index * bits / 32) >> index * bits % 32 & 0xFFFFFFFFu >> (32 - bits);
}

// Sums of 64-bit integers are kept in 128 bits, low half first, so that overflow shows.
TEXELDB_INLINE ulong2 texeldb_add_wide(ulong2 a, ulong2 b) {
    return (ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x));
}

TEXELDB_INLINE ulong2 texeldb_widen(ulong value, bool is_signed) {
    return (ulong2)(value, is_signed ? 0 - (value >> 63) : 0);
}

// Notes the first row of a chunk that fails a check, as engine/codegen/report_layout.hpp says.
TEXELDB_INLINE void texeldb_report(volatile __global uint* report, uint check, ulong row) {
    atomic_max(report + 1 + check, ~(uint)row);
}

TEXELDB_INLINE ulong texeldb_narrow(ulong2 sum, bool is_signed, volatile __global uint* report, ulong bag) {
    if (sum.y != texeldb_widen(sum.x, is_signed).y) {
        texeldb_report(report, 0, bag);
    }
    return sum.x;
}

// A float's place in a minimum or maximum, where a NaN wins.
TEXELDB_INLINE ulong texeldb_contender(ulong bits, ulong top, ulong infinity, bool for_minimum) {
    return (bits & (top - 1)) > infinity ? (for_minimum ? 0 : ~0ul) : texeldb_order_ulong(bits, top);
}

TEXELDB_INLINE ulong texeldb_winner(ulong key, ulong top, ulong quiet_nan) {
    return key == 0 || key == ~0ul ? quiet_nan : texeldb_unorder_ulong(key, top);
}
