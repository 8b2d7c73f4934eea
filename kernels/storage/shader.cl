// In a shader the row of texels lies in one storage buffer, and `db` is its first index there.

#define TEXELDB u32

#ifndef TEXELDB_BINDING
#ifndef BINDING_0_IS_FREE
#error "Each pack needs a buffer of its own: define this header's TEXELDB_BINDING, with its prefix"
#endif
#undef BINDING_0_IS_FREE
#define TEXELDB_BINDING 0
#endif

#ifndef TEXELDB_SET
#define TEXELDB_SET 0
#endif

#if TEXELDB_BINDING == 0 && TEXELDB_SET == 0
#undef BINDING_0_IS_FREE
#endif

TEXEL_BUFFER(texeldb_block, texeldb_texels, TEXELDB_BINDING, TEXELDB_SET)

INLINE TEXELDB texeldb_view(u32 first_texel) { return first_texel; }

INLINE u32x4 texeldb_texel(TEXELDB db, u32 texel) { return texeldb_texels[db + texel]; }

INLINE u32 texeldb_word(TEXELDB db, u32 word) { return texeldb_texels[db + word / 4][word % 4]; }

INLINE u32x2 texeldb_pair(TEXELDB db, u32 even_word) {
    return texeldb_pick_pair(texeldb_texel(db, even_word / 4), even_word);
}
