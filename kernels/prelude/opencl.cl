// The dialect in OpenCL C.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define TEXELDB_INLINE static inline __attribute__((always_inline, unused))

// Whether the kernel is being compiled for a CPU by Clang, as PoCL does.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define TEXELDB_ON_CPU 1
#else
#define TEXELDB_ON_CPU 0
#endif

// Starts every function that rounds, so that it gives the same bits wherever it is inlined.
// At file scope the pragma would change the code after this header too.
#define TEXELDB_UNFUSED _Pragma("OPENCL FP_CONTRACT OFF")
