// Queries are read once and answers written once. Told so, an NVIDIA card keeps the tables in its
// cache instead of them, which measured 7% faster. Only PTX has a way to say it.

#if $PTX

#define TEXELDB_STREAMED(type, carrier, bits, letter)                                      \
    INLINE type texeldb_take_##type(GLOBAL const type* from) {                             \
        carrier value;                                                                     \
        ASM("ld.global.cs.u" #bits " %0, [%1];" : "=" #letter(value) : "l"(from));         \
        return (type)value;                                                                \
    }                                                                                      \
    INLINE void texeldb_put_##type(GLOBAL type* to, type value) {                          \
        ASM volatile("st.global.cs.u" #bits " [%0], %1;" ::"l"(to), #letter((carrier)value));\
    }

INLINE void texeldb_put_u32x4(GLOBAL u32x4* to, u32x4 value) {
    ASM volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(value.x),
                 "r"(value.y), "r"(value.z), "r"(value.w));
}

#else

#define TEXELDB_STREAMED(type, carrier, bits, letter)                                      \
    INLINE type texeldb_take_##type(GLOBAL const type* from) { return *from; }             \
    INLINE void texeldb_put_##type(GLOBAL type* to, type value) { *to = value; }

INLINE void texeldb_put_u32x4(GLOBAL u32x4* to, u32x4 value) { *to = value; }

#endif

TEXELDB_STREAMED(u8, u32, 8, r)
TEXELDB_STREAMED(u16, u32, 16, r)
TEXELDB_STREAMED(u32, u32, 32, r)
TEXELDB_STREAMED(u64, u64, 64, l)

// An array of addresses need not start at a multiple of their size.
INLINE u32x4 texeldb_take_128_bits(GLOBAL const u64* from) {
    const u64 first = from[0];
    const u64 last = from[1];
    return u32x4(u32(first), u32(first >> 32), u32(last), u32(last >> 32));
}
