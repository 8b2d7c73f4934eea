// A vector column's value, element by element. `source` is all of it, or else where it starts.
INLINE $NAME $READ(TEXELDB db, $SOURCE source, bool is_null) {
    const u32 per_texel = 128 / $BITS;
    $NAME elements;
#if $LENGTH <= 128
    UNROLL
#endif
    for (u32 part = 0; part < $TEXELS; ++part) {
        const u32x4 texel = is_null ? texeldb_four_of(0u) : $PART;
        UNROLL
        for (u32 i = 0; i < per_texel; ++i) {
            const u64 bits = texeldb_unpack(texel, i, $BITS);
            if (part * per_texel + i < $LENGTH) {
                elements.s[part * per_texel + i] = $FROM_BITS;
            }
        }
    }
    return elements;
}
