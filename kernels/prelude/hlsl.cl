// The dialect in HLSL, after shader.cl.

#define UNROLL [unroll]
#define u32x2 uint2
#define u32x4 uint4
#define i8_vector(n) vector<int, n>
#define i16_vector(n) vector<int, n>
#define i32_vector(n) vector<int, n>
#define u8_vector(n) vector<uint, n>
#define u16_vector(n) vector<uint, n>
#define u32_vector(n) vector<uint, n>
#define float_vector(n) vector<float, n>
#define fma(a, b, c) ((a) * (b) + (c))

// A keyword here, and a variable in the accessors.
#define line texeldb_a_line

#ifdef __hlsl_dx_compiler
#define i64 int64_t
#define u64 uint64_t
#define i64_vector(n) vector<int64_t, n>
#define u64_vector(n) vector<uint64_t, n>
#else
// glslang has no int64_t, and neither vectors of uint64_t nor casts to it.
typedef uint64_t i64;
typedef uint64_t u64;
uint64_t texeldb_widened(uint64_t x) { return x; }
uint64_t texeldb_widened(uint x) { uint64_t wide = x; return wide; }
uint64_t texeldb_widened(int x) { uint64_t wide = x; return wide; }
uint64_t texeldb_widened(bool x) { return texeldb_widened(uint(x)); }
struct texeldb_wide2 { uint64_t x, y; };
struct texeldb_wide3 { uint64_t x, y, z; };
struct texeldb_wide4 { uint64_t x, y, z, w; };
#define i64(x) texeldb_widened(x)
#define u64(x) texeldb_widened(x)
#define i64_vector(n) texeldb_wide##n
#define u64_vector(n) texeldb_wide##n
#endif

INLINE u32 as_u32(float x) { return asuint(x); }
INLINE float as_float(u32 bits) { return asfloat(bits); }
INLINE double as_double(u64 bits) { return asdouble(u32(bits), u32(bits >> 32)); }
INLINE u32 clz(u32 bits) { return 31 - firstbithigh(bits); }

// Not every compiler has these for 64 bits.
INLINE i32 min(i32 a, i32 b) { return b < a ? b : a; }
INLINE u32 min(u32 a, u32 b) { return b < a ? b : a; }
INLINE u64 min(u64 a, u64 b) { return b < a ? b : a; }
INLINE i32 max(i32 a, i32 b) { return a < b ? b : a; }
INLINE u32 max(u32 a, u32 b) { return a < b ? b : a; }
INLINE u64 max(u64 a, u64 b) { return a < b ? b : a; }

#ifdef __hlsl_dx_compiler
INLINE u64 as_u64(double x) {
    u32 low, high;
    asuint(x, low, high);
    return join_words(low, high);
}
#else
// glslang has no asuint for a double, so the exponent is found by halving its range.
INLINE double texeldb_double_power(i32 power) { return as_double(u64(u32(power + 1023)) << 52); }

INLINE u64 as_u64(double x) {
    const u32 narrowed = asuint(float(x));
    const u64 sign_bit = u64(narrowed >> 31) << 63;
    double size = x < 0 ? -x : x;
    if ((narrowed & 0x7FFFFFFFu) > 0x7F800000u || size == texeldb_double_power(1024)) {
        return sign_bit | u64(0x7FF00000u | (narrowed & 0x400000u) >> 3) << 32;
    }
    i32 power = 0;
    for (i32 jump = 512; jump > 0; jump /= 2) {
        const bool is_small = size < texeldb_double_power(1 - jump) && power - jump >= -1022;
        const i32 move = size >= texeldb_double_power(jump) ? jump : is_small ? -jump : 0;
        size *= texeldb_double_power(-move);
        power += move;
    }
    const u32 high = u32(size * texeldb_double_power(20));
    const u32 low = u32((size * texeldb_double_power(20) - double(high)) * texeldb_double_power(32));
    return sign_bit | U64(high + (u32(power + 1022) << 20), low);
}
#endif

#define REGISTER(number, group) register(t##number, space##group)
#define TEXEL_BUFFER(block, name, number, group) StructuredBuffer<uint4> name : REGISTER(number, group);
