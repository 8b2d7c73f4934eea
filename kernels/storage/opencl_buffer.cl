// The row of texels in global memory.

#define TEXELDB __global const uint4*$RESTRICT
#define texeldb_view(texels) ((__global const uint4*)(texels))

INLINE uint4 texeldb_texel(TEXELDB db, uint texel) { return db[texel]; }

INLINE uint texeldb_word(TEXELDB db, uint word) { return ((__global const uint*)db)[word]; }

// As one number, since a loop that loads vectors cannot be vectorised.
INLINE uint2 texeldb_pair(TEXELDB db, uint even_word) {
    return as_uint2(*(__global const ulong*)((__global const uint*)db + even_word));
}

// PoCL ignores OpenCL's own prefetch.
INLINE void texeldb_prefetch(TEXELDB db, uint word) {
#if ON_CPU
    __builtin_prefetch((__global const uint*)db + word);
#endif
}
