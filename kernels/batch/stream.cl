// Queries are read once and answers written once. Told so, an NVIDIA card keeps the tables in its
// cache instead of them, which measured 7% faster. OpenCL C has no way to say it, but PTX does.

#if $PTX

#define TEXELDB_STREAMED(type, carrier, bits, letter)                                              \
    TEXELDB_INLINE type texeldb_take_##type(__global const type* from) {                           \
        carrier value;                                                                             \
        __asm__("ld.global.cs.u" #bits " %0, [%1];" : "=" #letter(value) : "l"(from));             \
        return (type)value;                                                                        \
    }                                                                                              \
    TEXELDB_INLINE void texeldb_put_##type(__global type* to, type value) {                        \
        __asm__ volatile("st.global.cs.u" #bits " [%0], %1;" ::"l"(to), #letter((carrier)value));  \
    }

TEXELDB_INLINE void texeldb_put_uint4(__global uint4* to, uint4 value) {
    __asm__ volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(value.x),
                     "r"(value.y), "r"(value.z), "r"(value.w));
}

#else

#define TEXELDB_STREAMED(type, carrier, bits, letter)                                              \
    TEXELDB_INLINE type texeldb_take_##type(__global const type* from) { return *from; }           \
    TEXELDB_INLINE void texeldb_put_##type(__global type* to, type value) { *to = value; }

TEXELDB_INLINE void texeldb_put_uint4(__global uint4* to, uint4 value) { *to = value; }

#endif

TEXELDB_STREAMED(uchar, uint, 8, r)
TEXELDB_STREAMED(ushort, uint, 16, r)
TEXELDB_STREAMED(uint, uint, 32, r)
TEXELDB_STREAMED(ulong, ulong, 64, l)
