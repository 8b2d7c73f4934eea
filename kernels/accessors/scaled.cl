// The $REAL that a code of a scaled column stands for. engine/table/coding.hpp must agree.
// At `word` lie its scale, its offset, the integer that code 0 is, and the code for a missing value.
// They are never constants, so that new values need no new kernel.
INLINE $REAL texeldb_scaled_$REAL(TEXELDB db, u32 word, u32 code) {
    UNFUSED
    const u32x4 first = texeldb_texel(db, word / 4);
    const u32x4 last = $WORDS == 1 ? first : texeldb_texel(db, word / 4 + 1);
    $REAL terms[4];
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        terms[i] = as_$REAL($KEY(texeldb_unpack(i < 2 ? first : last, i % (4 / $WORDS), 32 * $WORDS)));
    }
    // A card is slow to convert an integer, but 2^23 + code has the code for its last bits.
    const $REAL number = to_$REAL(as_float(0x4B000000u | code) - 8388608.0f);
    const $REAL whole = number + terms[2];
    const $REAL value = $WORDS == 1 ? fma(whole, terms[0], terms[1]) : rounded(whole * terms[0]) + terms[1];
    return number == terms[3] ? TEXELDB_NAN_$REAL : value;
}
