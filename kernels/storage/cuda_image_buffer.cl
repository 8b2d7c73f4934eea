// The row of texels in a CUDA texture over a buffer.

#define TEXELDB cudaTextureObject_t

INLINE u32x4 texeldb_texel(TEXELDB db, u32 texel) {
    const uint4 fetched = tex1Dfetch<uint4>(db, i32(texel));
    return u32x4(fetched.x, fetched.y, fetched.z, fetched.w);
}

INLINE u32 texeldb_word(TEXELDB db, u32 word) { return texeldb_pick(texeldb_texel(db, word / 4), word); }

INLINE u32x2 texeldb_pair(TEXELDB db, u32 even_word) {
    return texeldb_pick_pair(texeldb_texel(db, even_word / 4), even_word);
}
