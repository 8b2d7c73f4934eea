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
    return atomic_cmpxchg(word, 0, value);
}

#endif

// Whoever makes a word wrap carries into the next.
INLINE u32 texeldb_add_and_carry_$SPACE(TEXELDB_WORDS_$SPACE word, u32 amount) {
    return texeldb_add_$SPACE(word, amount) > ~amount;
}

// Adds to a number of many words, least first.
INLINE void texeldb_add_on_$SPACE(TEXELDB_WORDS_$SPACE words, u32 amount) {
    if (amount != 0) {
        for (; texeldb_add_and_carry_$SPACE(words, amount); ++words) {
            amount = 1;
        }
    }
}

// A sum is a word of specials, then `limbs` words for what is positive and as many for what is
// negative. Kept apart, a total that crosses zero does not borrow through every word.
//
// The words that every value touches are written out: as turns of the loop above they made the
// lanes of a GPU diverge, and cost four times as much.
INLINE void texeldb_sum_bits_$SPACE(TEXELDB_WORDS_$SPACE sum, u32 limbs, bool negative,
                                    u64 magnitude, u32 first_bit) {
    TEXELDB_WORDS_$SPACE words = sum + 1 + (negative ? limbs : 0) + first_bit / 32;
    const u32 shift = first_bit % 32;
    const u64 rest =
        (magnitude >> (32 - shift)) + texeldb_add_and_carry_$SPACE(words, u32(magnitude) << shift);
    const u32 carry = u32(rest) != 0 ? texeldb_add_and_carry_$SPACE(words + 1, u32(rest)) : 0;
    texeldb_add_on_$SPACE(words + 2, u32(rest >> 32) + carry);
}

INLINE void texeldb_sum_i64_$SPACE(TEXELDB_WORDS_$SPACE sum, i64 value) {
    texeldb_sum_bits_$SPACE(sum, 3, value < 0, value < 0 ? 0 - u64(value) : u64(value), 0);
}

INLINE void texeldb_sum_u64_$SPACE(TEXELDB_WORDS_$SPACE sum, u64 value) {
    texeldb_sum_bits_$SPACE(sum, 3, false, value, 0);
}

// Ten limbs, of which the least counts 2^-160, hold every float32.
INLINE void texeldb_sum_float_$SPACE(TEXELDB_WORDS_$SPACE sum, u32 bits) {
    const u32 size = bits & 0x7FFFFFFFu;
    if (size >= 0x7F800000u) {
        atomic_or(sum, size > 0x7F800000u ? 1 : 2 << (bits >> 31));
    } else {
        const u32 exponent = max(size >> 23, 1u);
        const u32 magnitude = size - ((exponent - 1) << 23);
        const u32 shift = (exponent + 10) % 32;
        TEXELDB_WORDS_$SPACE words = sum + 1 + (bits >> 31) * 10 + (exponent + 10) / 32;
        const u32 carry = texeldb_add_and_carry_$SPACE(words, magnitude << shift);
        texeldb_add_on_$SPACE(words + 1, (magnitude >> 1 >> (31 - shift)) + carry);
    }
}

// The least limb counts 2^-`fraction_bits`. False if the sum has no room for the value, with a word
// to spare for carries.
INLINE bool texeldb_sum_double_$SPACE(TEXELDB_WORDS_$SPACE sum, u32 limbs, i32 fraction_bits,
                                      u64 bits) {
    const u64 size = bits << 1 >> 1;
    const i32 exponent = max(i32(size >> 52), 1);
    const i32 first_bit = exponent - 1075 + fraction_bits;
    const bool fits = first_bit >= 0 && first_bit + 52 < 32 * (i32(limbs) - 1);
    if (size >= 0x7FF0000000000000ul) {
        atomic_or(sum, size > 0x7FF0000000000000ul ? 1 : 2 << u32(bits >> 63));
    } else if (fits) {
        texeldb_sum_bits_$SPACE(sum, limbs, bits >> 63, size - (u64(exponent - 1) << 52), first_bit);
    }
    return fits || size == 0 || size >= 0x7FF0000000000000ul;
}

// The row for a key whose words all have their top bit set, or ~0 if `tries` rows are all taken.
// A row's words are claimed one by one and never change. Whoever agrees with the first words goes
// on to the next, so a row ends up with the whole key of the last to claim one, and nobody waits.
INLINE u32 texeldb_claim_$SPACE(TEXELDB_WORDS_$SPACE rows, u32 slots, u32 row_words,
                                const u32* key, u32 key_words, u32 tries) {
    u64 hash = 0;
    for (u32 word = 0; word < key_words; ++word) {
        hash = texeldb_mix(hash, key[word]);
    }
    for (u32 attempt = 0; attempt < tries; ++attempt) {
        const u32 slot = (u32(hash) + attempt * (u32(hash >> 32) | 1)) & (slots - 1);
        bool agrees = true;
        for (u32 word = 0; word < key_words; ++word) {
            if (agrees) {
                const u32 old = texeldb_set_if_empty_$SPACE(rows + u64(slot) * row_words + word, key[word]);
                agrees = old == 0 || old == key[word];
            }
        }
        if (agrees) {
            return slot;
        }
    }
    return ~0u;
}
