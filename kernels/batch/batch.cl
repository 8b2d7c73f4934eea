// What the engine's own kernels need besides the accessors.

#define TEXELDB_WORDS_global volatile GLOBAL u32*
#define TEXELDB_WORDS_local volatile LOCAL u32*

// Stores a texel's elements in a row of `length`, from element `first` on, as far as the row goes.
#define TEXELDB_PUT_ELEMENTS(bits)                                                                      \
    INLINE void texeldb_put_elements_u##bits(GLOBAL u##bits* row, u32 length, u32 first, u32x4 texel) { \
        UNROLL                                                                                          \
        for (u32 i = 0; i < 128 / bits; ++i) {                                                          \
            if (first + i < length) {                                                                   \
                row[first + i] = texeldb_unpack(texel, i, bits);                                        \
            }                                                                                           \
        }                                                                                               \
    }

TEXELDB_PUT_ELEMENTS(8)
TEXELDB_PUT_ELEMENTS(16)
TEXELDB_PUT_ELEMENTS(32)
TEXELDB_PUT_ELEMENTS(64)

// Sums of 64-bit integers are kept in 128 bits, so that overflow shows.
STRUCT(texeldb_wide) {
    u64 low;
    u64 high;
};

INLINE texeldb_wide texeldb_add_wide(texeldb_wide a, texeldb_wide b) {
    const texeldb_wide sum = {a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
    return sum;
}

INLINE texeldb_wide texeldb_widen(u64 value, bool is_signed) {
    const texeldb_wide wide = {value, is_signed ? 0 - (value >> 63) : 0};
    return wide;
}

// Notes the first row of a chunk that fails a check, as engine/codegen/report_layout.hpp says.
INLINE void texeldb_report(TEXELDB_WORDS_global report, u32 check, u64 row) {
    atomic_max(report + 1 + check, ~u32(row));
}

INLINE void texeldb_clear_local(LOCAL u32* words, u32 count, u32 items) {
    for (u32 i = local_id(); i < count; i += items) {
        words[i] = 0;
    }
    local_barrier();
}

// A work-group counts in its work-items' registers, then in local memory, and at last in the report.
INLINE void texeldb_report_tallies(TEXELDB_WORDS_global totals, LOCAL u32* tallies, const u32* own, u32 count) {
    UNROLL
    for (u32 i = 0; i < count; ++i) {
        if (own[i] != 0) {
            atomic_add(tallies + i, own[i]);
        }
    }
    local_barrier();
    for (u32 i = local_id(); i < count; i += local_size()) {
        atomic_add(totals + i, tallies[i]);
    }
}

INLINE u64 texeldb_narrow(texeldb_wide sum, bool is_signed, TEXELDB_WORDS_global report, u64 bag) {
    if (sum.high != texeldb_widen(sum.low, is_signed).high) {
        texeldb_report(report, 0, bag);
    }
    return sum.low;
}

// A float's place in a minimum or maximum, where a NaN wins.
INLINE u64 texeldb_contender(u64 bits, u64 top, u64 infinity, bool for_minimum) {
    return (bits & (top - 1)) > infinity ? (for_minimum ? 0 : ~u64(0)) : texeldb_order_u64(bits, top);
}

INLINE u64 texeldb_winner(u64 key, u64 top, u64 quiet_nan) {
    return key == 0 || key == ~u64(0) ? quiet_nan : texeldb_unorder_u64(key, top);
}
