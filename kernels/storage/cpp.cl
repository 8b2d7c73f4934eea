// The row of texels in C++, CUDA and HIP.

#if defined(TEXELDB_TEXTURE) && defined(__CUDACC__)

struct TEXELDB {
    const unsigned char* bytes;
    cudaTextureObject_t texture;
};

// Kernels read a texture of uint4 over linear memory. Host code needs its own copy of the texels.
INLINE TEXELDB texeldb_view(cudaTextureObject_t texture, const void* on_host = nullptr) {
    return TEXELDB{static_cast<const unsigned char*>(on_host), texture};
}

#else

struct TEXELDB {
    const unsigned char* bytes;
};

// `texels` must be aligned to 16 bytes, and lie where the code that reads them runs.
INLINE TEXELDB texeldb_view(const void* texels) { return TEXELDB{static_cast<const unsigned char*>(texels)}; }

#endif

#if defined(TEXELDB_TEXTURE) && defined(__CUDA_ARCH__)

INLINE u32x4 texeldb_texel(TEXELDB db, u32 texel) {
    const uint4 fetched = tex1Dfetch<uint4>(db.texture, i32(texel));
    return u32x4(fetched.x, fetched.y, fetched.z, fetched.w);
}

INLINE u32 texeldb_word(TEXELDB db, u32 word) { return texeldb_pick(texeldb_texel(db, word / 4), word); }

INLINE u32x2 texeldb_pair(TEXELDB db, u32 even_word) {
    return texeldb_pick_pair(texeldb_texel(db, even_word / 4), even_word);
}

#else

// Not through CUDA's __ldg, which is volatile: it would fetch the fields that nobody reads.
template <class Unit> INLINE Unit texeldb_load(TEXELDB db, u64 offset) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    return *reinterpret_cast<const Unit*>(db.bytes + offset);
#else
    Unit unit;
    copy_bytes(&unit, db.bytes + offset, sizeof unit);
    return unit;
#endif
}

INLINE u32x4 texeldb_texel(TEXELDB db, u32 texel) { return texeldb_load<u32x4>(db, u64(texel) * 16); }

INLINE u32 texeldb_word(TEXELDB db, u32 word) { return texeldb_load<u32>(db, u64(word) * 4); }

INLINE u32x2 texeldb_pair(TEXELDB db, u32 even_word) {
    const u64 pair = texeldb_load<u64>(db, u64(even_word) * 4);
    return u32x2(pair, pair >> 32);
}

#endif
