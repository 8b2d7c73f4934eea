// What the dialect is in both GLSL and HLSL. No integer is narrower than 32 bits.

#define HAS_FP64 1
#define ON_CPU 0
#define STRICT_FLOATS false
#define FLOAT_OVERLOADS 1
#define INLINE
#define UNFUSED
#define PRECISE precise
#define STRUCT(name) struct name
#define AND &&
#define OR ||
#define rounded(x) (x)
#define BINDING_0_IS_FREE
#define BEGIN_ACCESSORS
#define END_ACCESSORS

#define i8 int
#define i16 int
#define i32 int
#define u8 uint
#define u16 uint
#define u32 uint
#define widest_real double
#define to_float float
#define to_double double
#define LONG_VECTOR(native, array) array
#define TO_LONG_VECTOR(n, array) array
#define U64(high, low) (u64(high) << 32 | u64(low))
#define join_words(low, high) U64(high, low)
