// Accumulating in rows of $SPACE memory, as engine/codegen/report_layout.hpp lays them out.
// Everything is exact and commutes, so the order in which work-items arrive changes nothing.

// A work-item that has the memory to itself needs no atomics.
#if $ALONE

INLINE u32 texeldb_add_$SPACE(TEXELDB_WORDS_$SPACE word, u32 amount) {
    const u32 old = *word;
    *word = old + amount;
    return old;
}

INLINE u32 texeldb_set_if_empty_$SPACE(TEXELDB_WORDS_$SPACE word, u32 value) {
    const u32 old = *word;
    *word = old == 0 ? value : old;
    return old;
}

#else

INLINE u32 texeldb_add_$SPACE(TEXELDB_WORDS_$SPACE word, u32 amount) {
    return atomic_add(word, amount);
}

INLINE u32 texeldb_set_if_empty_$SPACE(TEXELDB_WORDS_$SPACE word, u32 value) {
#if $PEEKS
    // A word never changes once it is set, so a cache can only be wrong in giving 0.
    u32 seen;
    ASM volatile("ld.global.ca.u32 %0, [%1];" : "=r"(seen) : "l"(word));
    if (seen != 0) {
        return seen;
    }
#endif
    return atomic_cmpxchg(word, 0, value);
}

#endif

// Adds to a signed word of 64 bits. Gives 1 if nobody may have added to it before, and then what it
// has overflowed by: 0, 1 or -1 times 2^64.
#if $ADDS_LONGS

INLINE u32x2 texeldb_add_long_$SPACE(TEXELDB_WORDS_$SPACE word, i64 amount) {
    const u64 old = atomic_add_u64((volatile GLOBAL u64*)word, u64(amount));
    const u64 total = old + u64(amount);
    return u32x2(old == 0, ((old ^ total) & (u64(amount) ^ total)) >> 63 == 0 ? 0 : amount < 0 ? -1 : 1);
}

#else

// Whoever makes the low half wrap carries into the high one.
INLINE u32x2 texeldb_add_long_$SPACE(TEXELDB_WORDS_$SPACE word, i64 amount) {
    const u32 old = texeldb_add_$SPACE(word, u32(amount));
    const i64 rest = (amount >> 32) + (old > ~u32(amount));
    const i64 high = rest == 0 ? 0 : i64(i32(texeldb_add_$SPACE(word + 1, u32(rest)))) + rest;
    return u32x2(old == 0, (high - i64(i32(high))) >> 32);
}

#endif

// A sum is a word of specials and then its limbs, each `step` after the one before. Every function
// that adds to one returns true for the first value of a group, and seldom for another. So a group
// can be marked as present without an atomic for each row.
INLINE bool texeldb_add_to_limb_$SPACE(TEXELDB_WORDS_$SPACE sum, u32 step, u32 limb, i64 amount) {
    const u32x2 added = texeldb_add_long_$SPACE(sum + (1 + limb) * step, amount);
    for (u32 carry = added.y; carry != 0;) {
        limb += 2;
        carry = texeldb_add_long_$SPACE(sum + (1 + limb) * step, i32(carry)).y;
    }
    return added.x != 0;
}

INLINE bool texeldb_sum_i64_$SPACE(TEXELDB_WORDS_$SPACE sum, u32 step, i64 value) {
    return texeldb_add_to_limb_$SPACE(sum, step, 0, value);
}

INLINE bool texeldb_sum_u64_$SPACE(TEXELDB_WORDS_$SPACE sum, u32 step, u64 value) {
    if (i64(value) < 0) {
        texeldb_add_to_limb_$SPACE(sum, step, 2, 1);
    }
    return texeldb_add_to_limb_$SPACE(sum, step, 0, i64(value));
}

// The least limb counts 2^-160.
INLINE bool texeldb_sum_float_$SPACE(TEXELDB_WORDS_$SPACE sum, u32 step, u32 bits) {
    const u32 size = bits & 0x7FFFFFFFu;
    if (size >= 0x7F800000u) {
        atomic_or(sum, size > 0x7F800000u ? 1 : 2 << (bits >> 31));
        return true;
    }
    const u32 exponent = max(size >> 23, 1u);
    const i64 amount = i64(size - ((exponent - 1) << 23)) << (exponent + 10) % 32;
    // Zeros go where ordinary values do, so that they touch no other cache line.
    return texeldb_add_to_limb_$SPACE(sum, step, size == 0 ? 4 : (exponent + 10) / 32, bits >> 31 != 0 ? -amount : amount);
}

// The least limb counts 2^-`fraction_bits`. The last two are left for carries.
INLINE bool texeldb_sum_double_$SPACE(TEXELDB_WORDS_$SPACE sum, u32 step, u32 limbs, i32 fraction_bits, u64 bits,
                                      TEXELDB_WORDS_global troubles, u32 too_narrow) {
    const u64 size = bits << 1 >> 1;
    const i32 exponent = max(i32(size >> 52), 1);
    const i32 first_bit = exponent - 1075 + fraction_bits;
    if (size >= 0x7FF0000000000000ul) {
        atomic_or(sum, size > 0x7FF0000000000000ul ? 1 : 2 << u32(bits >> 63));
        return true;
    }
    if (size == 0 || first_bit < 0 || first_bit / 32 + 3 >= i32(limbs)) {
        if (size != 0) {
            atomic_or(troubles, too_narrow);
        }
        return true;
    }
    const u64 digits = size - (u64(exponent - 1) << 52);
    const i64 sign = bits >> 63 != 0 ? -1 : 1;
    const u32 limb = u32(first_bit) / 32;
    const u32 shift = u32(first_bit) % 32;
    if (u32(digits) << shift != 0) {
        texeldb_add_to_limb_$SPACE(sum, step, limb, sign * i64(u32(digits) << shift));
    }
    return texeldb_add_to_limb_$SPACE(sum, step, limb + 1, sign * i64(digits >> (32 - shift)));
}

// The slot for a key whose words all have their top bit set, or ~0 if `tries` slots are all taken.
// A slot's words are claimed one by one and never change. Whoever agrees with the first words goes
// on to the next, so a slot ends up with the whole key of the last to claim one, and nobody waits.
INLINE u32 texeldb_claim_$SPACE(TEXELDB_WORDS_$SPACE keys, u32 slots, const u32* key, u32 key_words, u32 tries) {
    u64 hash = 0;
    for (u32 word = 0; word < key_words; ++word) {
        hash = texeldb_mix(hash, key[word]);
    }
    for (u32 attempt = 0; attempt < tries; ++attempt) {
        const u32 slot = (u32(hash) + attempt * (u32(hash >> 32) | 1)) & (slots - 1);
        bool agrees = true;
        for (u32 word = 0; word < key_words; ++word) {
            if (agrees) {
                const u32 old = texeldb_set_if_empty_$SPACE(keys + slot * key_words + word, key[word]);
                agrees = old == 0 || old == key[word];
            }
        }
        if (agrees) {
            return slot;
        }
    }
    return ~0u;
}
