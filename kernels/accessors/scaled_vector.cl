// A texel of the floats that the first four of `codes` stand for. scaled.cl says what lies at `word`.
INLINE u32x4 texeldb_scaled_four(TEXELDB db, u32 word, u32x4 codes, u32 bits) {
    u32 floats[4];
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        floats[i] = as_u32(texeldb_scaled_float(db, word, u32(texeldb_unpack(codes, i, bits))));
    }
    return u32x4(floats[0], floats[1], floats[2], floats[3]);
}

// The same for the codes of one part of a vector that starts at the word `first`.
INLINE u32x4 texeldb_scaled_part(TEXELDB db, u32 word, u32 first, u32 part, u32 bits) {
    if (bits == 8) {
        return texeldb_scaled_four(db, word, texeldb_four_of(texeldb_word(db, first + part)), bits);
    }
    return texeldb_scaled_four(db, word, texeldb_two_of(texeldb_pair(db, first + 2 * part)), bits);
}
