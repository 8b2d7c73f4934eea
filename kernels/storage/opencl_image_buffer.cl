// The row of texels in a 1-D image over a buffer.

#define TEXELDB __read_only image1d_buffer_t

INLINE uint4 texeldb_texel(TEXELDB db, uint texel) {
    return as_uint4($READ(db, (int)texel));
}

INLINE uint texeldb_word(TEXELDB db, uint word) {
    return texeldb_pick(texeldb_texel(db, word / 4), word);
}

INLINE uint2 texeldb_pair(TEXELDB db, uint even_word) {
    return texeldb_pick_pair(texeldb_texel(db, even_word / 4), even_word);
}
