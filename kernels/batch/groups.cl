// Accumulating in rows of $SPACE memory, as engine/codegen/report_layout.hpp lays them out.
// Everything is exact and commutes, so the order in which work-items arrive changes nothing.

#define TEXELDB_WORDS_$SPACE volatile __$SPACE uint*

// A work-item that has the memory to itself needs no atomics.
#if $ALONE

TEXELDB_INLINE uint texeldb_add_$SPACE(TEXELDB_WORDS_$SPACE word, uint amount) {
    const uint old = *word;
    *word = old + amount;
    return old;
}

TEXELDB_INLINE uint texeldb_set_if_empty_$SPACE(TEXELDB_WORDS_$SPACE word, uint value) {
    const uint old = *word;
    *word = old == 0 ? value : old;
    return old;
}

#else

TEXELDB_INLINE uint texeldb_add_$SPACE(TEXELDB_WORDS_$SPACE word, uint amount) {
    return atomic_add(word, amount);
}

TEXELDB_INLINE uint texeldb_set_if_empty_$SPACE(TEXELDB_WORDS_$SPACE word, uint value) {
    return atomic_cmpxchg(word, 0, value);
}

#endif

// Whoever makes a word wrap carries into the next.
TEXELDB_INLINE uint texeldb_add_and_carry_$SPACE(TEXELDB_WORDS_$SPACE word, uint amount) {
    return texeldb_add_$SPACE(word, amount) > ~amount;
}

// Adds to a number of many words, least first.
TEXELDB_INLINE void texeldb_add_on_$SPACE(TEXELDB_WORDS_$SPACE words, uint amount) {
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
TEXELDB_INLINE void texeldb_sum_bits_$SPACE(TEXELDB_WORDS_$SPACE sum, uint limbs, bool negative,
                                            ulong magnitude, uint first_bit) {
    TEXELDB_WORDS_$SPACE words = sum + 1 + (negative ? limbs : 0) + first_bit / 32;
    const uint shift = first_bit % 32;
    const ulong rest =
        (magnitude >> (32 - shift)) + texeldb_add_and_carry_$SPACE(words, (uint)magnitude << shift);
    const uint carry = (uint)rest != 0 ? texeldb_add_and_carry_$SPACE(words + 1, (uint)rest) : 0;
    texeldb_add_on_$SPACE(words + 2, (uint)(rest >> 32) + carry);
}

TEXELDB_INLINE void texeldb_sum_long_$SPACE(TEXELDB_WORDS_$SPACE sum, long value) {
    texeldb_sum_bits_$SPACE(sum, 3, value < 0, value < 0 ? 0 - (ulong)value : (ulong)value, 0);
}

TEXELDB_INLINE void texeldb_sum_ulong_$SPACE(TEXELDB_WORDS_$SPACE sum, ulong value) {
    texeldb_sum_bits_$SPACE(sum, 3, false, value, 0);
}

// Ten limbs, of which the least counts 2^-160, hold every float32.
TEXELDB_INLINE void texeldb_sum_float_$SPACE(TEXELDB_WORDS_$SPACE sum, uint bits) {
    const uint size = bits & 0x7FFFFFFFu;
    if (size >= 0x7F800000u) {
        atomic_or(sum, size > 0x7F800000u ? 1 : 2 << (bits >> 31));
    } else {
        const uint exponent = max(size >> 23, 1u);
        const uint magnitude = size - ((exponent - 1) << 23);
        const uint shift = (exponent + 10) % 32;
        TEXELDB_WORDS_$SPACE words = sum + 1 + (bits >> 31) * 10 + (exponent + 10) / 32;
        const uint carry = texeldb_add_and_carry_$SPACE(words, magnitude << shift);
        texeldb_add_on_$SPACE(words + 1, (magnitude >> 1 >> (31 - shift)) + carry);
    }
}

// The least limb counts 2^-`fraction_bits`. False if the sum has no room for the value, with a word
// to spare for carries.
TEXELDB_INLINE bool texeldb_sum_double_$SPACE(TEXELDB_WORDS_$SPACE sum, uint limbs, int fraction_bits,
                                              ulong bits) {
    const ulong size = bits << 1 >> 1;
    const int exponent = max((int)(size >> 52), 1);
    const int first_bit = exponent - 1075 + fraction_bits;
    const bool fits = first_bit >= 0 && first_bit + 52 < 32 * ((int)limbs - 1);
    if (size >= 0x7FF0000000000000ul) {
        atomic_or(sum, size > 0x7FF0000000000000ul ? 1 : 2 << (uint)(bits >> 63));
    } else if (fits) {
        texeldb_sum_bits_$SPACE(sum, limbs, bits >> 63, size - ((ulong)(exponent - 1) << 52), first_bit);
    }
    return fits || size == 0 || size >= 0x7FF0000000000000ul;
}

// The row for a key whose words all have their top bit set, or ~0 if `tries` rows are all taken.
// A row's words are claimed one by one and never change. Whoever agrees with the first words goes
// on to the next, so a row ends up with the whole key of the last to claim one, and nobody waits.
TEXELDB_INLINE uint texeldb_claim_$SPACE(TEXELDB_WORDS_$SPACE rows, uint slots, uint row_words,
                                         const uint* key, uint key_words, uint tries) {
    ulong hash = 0;
    for (uint word = 0; word < key_words; ++word) {
        hash = texeldb_mix(hash, key[word]);
    }
    for (uint attempt = 0; attempt < tries; ++attempt) {
        const uint slot = ((uint)hash + attempt * ((uint)(hash >> 32) | 1)) & (slots - 1);
        bool agrees = true;
        for (uint word = 0; word < key_words; ++word) {
            if (agrees) {
                const uint old = texeldb_set_if_empty_$SPACE(rows + (ulong)slot * row_words + word, key[word]);
                agrees = old == 0 || old == key[word];
            }
        }
        if (agrees) {
            return slot;
        }
    }
    return ~0u;
}
