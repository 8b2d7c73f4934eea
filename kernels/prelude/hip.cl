// What HIP adds to cpp.cl. With math.cl, a header then needs none of ROCm's headers or libraries.

#define PRECISE

INLINE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
