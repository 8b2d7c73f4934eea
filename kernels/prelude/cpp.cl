// The dialect in C++, which CUDA and HIP build on. Its mathematics is that of <math.h> or of math.cl.

#if defined(__CUDACC__)
#define INLINE static __host__ __device__ __forceinline__
#elif defined(__HIP__)
#define INLINE static inline __attribute__((host, device, always_inline, unused))
#elif defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline, unused))
#else
#define INLINE static inline
#endif

#if defined(__CUDA_ARCH__) || (defined(__clang__) && defined(__HIP_DEVICE_COMPILE__))
#define UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define UNROLL _Pragma("GCC unroll 16")
#else
#define UNROLL
#endif

#if defined(__clang__) && !defined(__NVCC__)
#define UNFUSED _Pragma("clang fp contract(off)")
#else
#define UNFUSED
#endif

// One text serves every table, so a table's constants leave parts of it unused or always true.
#if defined(__GNUC__) && !defined(__CUDACC_RTC__)
#define TEXELDB_HUSH_HOST                                                                \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wtype-limits\"")   \
    _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"")                             \
    _Pragma("GCC diagnostic ignored \"-Wunused-variable\"")
#define TEXELDB_HEAR_HOST _Pragma("GCC diagnostic pop")
#else
#define TEXELDB_HUSH_HOST
#define TEXELDB_HEAR_HOST
#endif
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#define BEGIN_ACCESSORS TEXELDB_HUSH_HOST _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 177, 186, 550")
#define END_ACCESSORS TEXELDB_HEAR_HOST _Pragma("nv_diagnostic pop")
#else
#define BEGIN_ACCESSORS TEXELDB_HUSH_HOST
#define END_ACCESSORS TEXELDB_HEAR_HOST
#endif

#define HAS_FP64 1
#define ON_CPU 0
// MinGW's own fma is often a bit off.
#if defined(__MINGW32__) && !defined(TEXELDB_EXACT_FMA)
#define STRICT_FLOATS false
#else
#define STRICT_FLOATS true
#endif
#define TEXELDB_C_STRING const char*
#define FLOAT_OVERLOADS 0
#define STRUCT(name) struct name
#define AND &
#define OR |

using widest_real = double;
using i8 = signed char;
using i16 = short;
using i32 = int;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
// The same types as those of <stdint.h>, which NVRTC lacks.
#ifdef __INT64_TYPE__
using i64 = __INT64_TYPE__;
using u64 = __UINT64_TYPE__;
#else
using i64 = long long;
using u64 = unsigned long long;
#endif

template <class Element, int Count> struct texeldb_vector;
template <class Element> struct texeldb_vector<Element, 2> { Element x, y; };
template <class Element> struct texeldb_vector<Element, 3> { Element x, y, z; };
template <class Element> struct texeldb_vector<Element, 4> { Element x, y, z, w; };

struct alignas(16) texeldb_words { u32 x, y, z, w; };
using u32x2 = texeldb_vector<u32, 2>;
using u32x4 = texeldb_words;
#define u32x2(x, y) (u32x2{u32(x), u32(y)})
#define u32x4(x, y, z, w) (u32x4{u32(x), u32(y), u32(z), u32(w)})
#define U64(high, low) (u64(high) << 32 | (low))
#define to_float(x) static_cast<float>(x)
#define to_double(x) static_cast<double>(x)

#ifdef __CUDACC__
#define i8_vector(n) char##n
#define i16_vector(n) short##n
#define i32_vector(n) int##n
#define u8_vector(n) uchar##n
#define u16_vector(n) ushort##n
#define u32_vector(n) uint##n
#define float_vector(n) float##n
#else
#define i8_vector(n) texeldb_vector<i8, n>
#define i16_vector(n) texeldb_vector<i16, n>
#define i32_vector(n) texeldb_vector<i32, n>
#define u8_vector(n) texeldb_vector<u8, n>
#define u16_vector(n) texeldb_vector<u16, n>
#define u32_vector(n) texeldb_vector<u32, n>
#define float_vector(n) texeldb_vector<float, n>
#endif
#define i64_vector(n) texeldb_vector<i64, n>
#define u64_vector(n) texeldb_vector<u64, n>
#define LONG_VECTOR(vector, array) array
#define TO_LONG_VECTOR(n, array) array

#if defined(__GNUC__) && !defined(__NVCC__)
#define copy_bytes __builtin_memcpy
#else
#define copy_bytes memcpy
#endif

template <class To, class From> INLINE To texeldb_bit_cast(From from) {
    To to;
    copy_bytes(&to, &from, sizeof to);
    return to;
}

INLINE u32 as_u32(float x) { return texeldb_bit_cast<u32>(x); }
INLINE u64 as_u64(double x) { return texeldb_bit_cast<u64>(x); }
INLINE float as_float(u32 bits) { return texeldb_bit_cast<float>(bits); }
INLINE double as_double(u64 bits) { return texeldb_bit_cast<double>(bits); }
INLINE u64 join_words(u32 low, u32 high) { return u64(high) << 32 | low; }

template <class Integer> INLINE Integer min(Integer a, Integer b) { return b < a ? b : a; }
template <class Integer> INLINE Integer max(Integer a, Integer b) { return a < b ? b : a; }

INLINE u32 clz(u32 bits) {
#ifdef __CUDA_ARCH__
    return u32(__clz(i32(bits)));
#else
    u32 zeros = 0;
    for (u32 width = 16; width != 0; width /= 2) {
        zeros += bits << zeros >> (32 - width) == 0 ? width : 0;
    }
    return bits == 0 ? 32 : zeros;
#endif
}

#ifdef __CUDA_ARCH__
#define HAS_HALF_CONVERSION
INLINE float half_to_float(u16 bits) {
    float value;
    asm("{ .reg .f16 h; mov.b16 h, %1; cvt.f32.f16 %0, h; }" : "=f"(value) : "h"(bits));
    return value;
}
#endif

// NVIDIA's compilers and GCC fuse across statements and functions, and have no pragma against it.
#ifdef __CUDA_ARCH__
INLINE float rounded(float x) { return __fmul_rn(x, 1.0f); }
INLINE double rounded(double x) { return __dmul_rn(x, 1.0); }
#else
template <class Real> INLINE Real rounded(Real x) {
#if defined(__GNUC__) && defined(__FMA__) && !defined(__HIP_DEVICE_COMPILE__)
    __asm__("" : "+x"(x));
#elif defined(__GNUC__) && defined(__aarch64__) && !defined(__HIP_DEVICE_COMPILE__)
    __asm__("" : "+w"(x));
#endif
    return x;
}
#endif
