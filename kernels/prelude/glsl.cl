// The dialect in GLSL, after shader.cl.

#define UNROLL
#define i64 int64_t
#define u64 uint64_t
#define u32x2 uvec2
#define u32x4 uvec4
#define i8_vector(n) ivec##n
#define i16_vector(n) ivec##n
#define i32_vector(n) ivec##n
#define i64_vector(n) i64vec##n
#define u8_vector(n) uvec##n
#define u16_vector(n) uvec##n
#define u32_vector(n) uvec##n
#define u64_vector(n) u64vec##n
#define float_vector(n) vec##n

INLINE u32 as_u32(float x) { return floatBitsToUint(x); }
INLINE u64 as_u64(double x) { return doubleBitsToUint64(x); }
INLINE float as_float(u32 bits) { return uintBitsToFloat(bits); }
INLINE double as_double(u64 bits) { return uint64BitsToDouble(bits); }
INLINE u32 clz(u32 bits) { return u32(31 - findMSB(bits)); }

#ifdef VULKAN
#define TEXEL_BUFFER(block, name, number, group) \
    layout(std430, set = group, binding = number) readonly buffer block { uvec4 name[]; };
#else
#define TEXEL_BUFFER(block, name, number, group) \
    layout(std430, binding = number) readonly buffer block { uvec4 name[]; };
#endif
