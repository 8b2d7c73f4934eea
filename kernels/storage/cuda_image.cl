// The row of texels in a 2-D CUDA texture, wrapped every $WIDTH texels.

#define TEXELDB cudaTextureObject_t

// Only PTX can give a texel's place in integers.
INLINE u32x4 texeldb_texel(TEXELDB db, u32 texel) {
    u32x4 fetched;
    ASM("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
        : "=r"(fetched.x), "=r"(fetched.y), "=r"(fetched.z), "=r"(fetched.w)
        : "l"(db), "r"(texel % $WIDTH), "r"(texel / $WIDTH));
    return fetched;
}

INLINE u32 texeldb_word(TEXELDB db, u32 word) { return texeldb_pick(texeldb_texel(db, word / 4), word); }

INLINE u32x2 texeldb_pair(TEXELDB db, u32 even_word) {
    return texeldb_pick_pair(texeldb_texel(db, even_word / 4), even_word);
}
