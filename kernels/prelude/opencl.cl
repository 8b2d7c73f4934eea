// The dialect in OpenCL C.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_FP64 1
#define widest_real double
#else
#define HAS_FP64 0
#define widest_real float
#endif

// An embedded device may round towards zero.
#ifdef __EMBEDDED_PROFILE__
#define STRICT_FLOATS false
#else
#define STRICT_FLOATS true
#endif
#define TEXELDB_C_STRING __constant char*
#define FLOAT_OVERLOADS 0
#define INLINE static inline __attribute__((always_inline, unused))
#define STRUCT(name) typedef struct name name; struct name
#define UNROLL _Pragma("unroll")
#define BEGIN_ACCESSORS
#define END_ACCESSORS
#define AND &
#define OR |

// At file scope the pragma would change the code after a header too.
#define UNFUSED _Pragma("OPENCL FP_CONTRACT OFF")
#define rounded(x) (x)

// A type's name is a macro only where a bracket follows it.
typedef char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef uint2 u32x2;
typedef uint4 u32x4;
#define i8(x) ((char)(x))
#define i16(x) ((short)(x))
#define i32(x) ((int)(x))
#define i64(x) ((long)(x))
#define u8(x) ((uchar)(x))
#define u16(x) ((ushort)(x))
#define u32(x) ((uint)(x))
#define u64(x) ((ulong)(x))
#define u32x2(x, y) ((uint2)((uint)(x), (uint)(y)))
#define u32x4(x, y, z, w) ((uint4)((uint)(x), (uint)(y), (uint)(z), (uint)(w)))
#define to_float(x) ((float)(x))
#define to_double(x) ((double)(x))
#define as_u32(x) as_uint(x)
#define as_u64(x) as_ulong(x)
#define U64(high, low) ((ulong)(high) << 32 | (low))
#define join_words(low, high) as_ulong((uint2)(low, high))

#define i8_vector(n) char##n
#define i16_vector(n) short##n
#define i32_vector(n) int##n
#define i64_vector(n) long##n
#define u8_vector(n) uchar##n
#define u16_vector(n) ushort##n
#define u32_vector(n) uint##n
#define u64_vector(n) ulong##n
#define float_vector(n) float##n
#define LONG_VECTOR(vector, array) vector
#define TO_LONG_VECTOR(n, array) vload##n(0, array.s)

// For a CPU by Clang, as PoCL compiles.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define ON_CPU 1

// texeldb_pass_marks of accessors/search.cl, in one vector.
INLINE uint2 texeldb_pass_marks_on_cpu(uint4 entry, uint bound, uint mark) {
    const uchar16 marks = as_uchar16(entry);
    const ulong2 below = as_ulong2(marks < (uchar)bound);
    const ulong2 tied = as_ulong2(marks >= (uchar)bound & marks <= (uchar)mark);
    const uint passed = (uint)(popcount(below.x >> 32) + popcount(below.y)) / 8;
    return (uint2)(passed, (passed < 12) & ((tied.x >> 32 | tied.y) == 0));
}

#define VECTORISE_BY_8 _Pragma("clang loop vectorize_width(8) interleave_count(1) unroll(disable)")
#else
#define ON_CPU 0
#define HAS_HALF_CONVERSION
INLINE float half_to_float(u16 bits) { return vload_half(0, (const half*)&bits); }
#define VECTORISE_BY_8
#endif

// For the engine's own kernels.
// On a CPU that it does not know, Intel's driver gets log and fmod wrong in most lanes of a vector.
#ifdef cl_intel_vec_len_hint
#define KERNEL __kernel __attribute__((intel_vec_len_hint(1)))
#else
#define KERNEL __kernel
#endif
#define KERNEL_OF_SIZE(items) KERNEL __attribute__((reqd_work_group_size(items, 1, 1)))
#define GLOBAL __global
#define LOCAL __local
#define LOCAL_VARIABLE __local
#define RESTRICT restrict
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define UNROLL_BY_4 _Pragma("unroll 4")
#define ASM __asm__
#define global_id() get_global_id(0)
#define global_size() get_global_size(0)
#define group_id() get_group_id(0)
#define local_id() get_local_id(0)
#define local_size() get_local_size(0)
#define local_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define full_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ENABLE_WIDE_ATOMICS                                         \
    _Pragma("OPENCL EXTENSION cl_khr_int64_base_atomics : enable") \
    _Pragma("OPENCL EXTENSION cl_khr_int64_extended_atomics : enable")
#define atomic_add_u64(place, amount) atom_add(place, amount)
#define atomic_max_u64(place, value) atom_max(place, value)
