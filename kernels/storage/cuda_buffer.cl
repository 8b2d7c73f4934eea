// The row of texels in global memory, for the engine's own kernels under CUDA.

#define TEXELDB const u32x4* __restrict__

INLINE u32x4 texeldb_texel(TEXELDB db, u32 texel) { return db[texel]; }

INLINE u32 texeldb_word(TEXELDB db, u32 word) { return ((const u32*)db)[word]; }

INLINE u32x2 texeldb_pair(TEXELDB db, u32 even_word) {
    const u64 pair = *(const u64*)((const u32*)db + even_word);
    return u32x2(pair, pair >> 32);
}
