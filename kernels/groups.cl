// Accumulating in rows of $SPACE memory, as engine/codegen/report.hpp lays them out.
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

// Adds up to 95 bits to a number of many words, least first. Whoever makes a word wrap carries.
TEXELDB_INLINE void texeldb_add_long_$SPACE(TEXELDB_WORDS_$SPACE words, uint low, ulong rest) {
    for (;;) {
        if (low != 0) {
            rest += texeldb_add_$SPACE(words, low) > ~low;
        }
        if (rest == 0) {
            return;
        }
        low = (uint)rest;
        rest >>= 32;
        ++words;
    }
}

// A sum is a word of specials, then `limbs` words for what is positive and as many for what is
// negative. Kept apart, a total that crosses zero does not borrow through every word.
TEXELDB_INLINE void texeldb_sum_bits_$SPACE(TEXELDB_WORDS_$SPACE sum, uint limbs, bool negative,
                                            ulong magnitude, uint first_bit) {
    const uint shift = first_bit % 32;
    texeldb_add_long_$SPACE(sum + 1 + (negative ? limbs : 0) + first_bit / 32,
                            (uint)magnitude << shift, magnitude >> (32 - shift));
}

TEXELDB_INLINE void texeldb_sum_long_$SPACE(TEXELDB_WORDS_$SPACE sum, long value) {
    texeldb_sum_bits_$SPACE(sum, 3, value < 0, value < 0 ? 0 - (ulong)value : (ulong)value, 0);
}

TEXELDB_INLINE void texeldb_sum_ulong_$SPACE(TEXELDB_WORDS_$SPACE sum, ulong value) {
    texeldb_sum_bits_$SPACE(sum, 3, false, value, 0);
}

// For a float with these numbers of bits, and a sum whose least is worth 2^-`fraction_bits`.
// False if the sum has no room for it, with a word to spare for carries.
TEXELDB_INLINE bool texeldb_sum_float_$SPACE(TEXELDB_WORDS_$SPACE sum, uint limbs, int fraction_bits,
                                             ulong bits, int digits, int exponent_bits) {
    const bool negative = bits >> (digits + exponent_bits) != 0;
    const int greatest = (1 << exponent_bits) - 1;
    const int exponent = (int)(bits >> digits) & greatest;
    const ulong fraction = bits & ((1ul << digits) - 1);
    // Two tests of the exponent would become a switch on 11 bits, which Oclgrind 21 gets wrong.
    if (bits << (64 - digits - exponent_bits) >= (ulong)greatest << (64 - exponent_bits)) {
        atomic_or(sum, fraction != 0 ? 1 : negative ? 4 : 2);
        return true;
    }
    const ulong magnitude = exponent == 0 ? fraction : fraction | 1ul << digits;
    const int first_bit = max(exponent, 1) - greatest / 2 - digits + fraction_bits;
    if (first_bit < 0 || first_bit + digits >= 32 * ((int)limbs - 1)) {
        return magnitude == 0;
    }
    texeldb_sum_bits_$SPACE(sum, limbs, negative, magnitude, first_bit);
    return true;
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
