// The row of texels behind a pointer, in C++, CUDA and HIP.

struct TEXELDB {
    const unsigned char* bytes;
};

// `texels` must be aligned to 16 bytes, and lie where the code that reads them runs.
INLINE TEXELDB texeldb_view(const void* texels) { return TEXELDB{static_cast<const unsigned char*>(texels)}; }

template <class Unit> INLINE Unit texeldb_load(TEXELDB db, u64 offset) {
    Unit unit;
    memcpy(&unit, db.bytes + offset, sizeof unit);
    return unit;
}

INLINE u32x4 texeldb_texel(TEXELDB db, u32 texel) { return texeldb_load<u32x4>(db, u64(texel) * 16); }
INLINE u32 texeldb_word(TEXELDB db, u32 word) { return texeldb_load<u32>(db, u64(word) * 4); }
INLINE u32x2 texeldb_pair(TEXELDB db, u32 even_word) { return texeldb_load<u32x2>(db, u64(even_word) * 4); }
