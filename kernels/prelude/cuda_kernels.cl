// What the engine's own kernels need in CUDA, after cpp.cl. Compile them with --fmad=false.

#undef INLINE
#define INLINE static __device__ __forceinline__
#define KERNEL extern "C" __global__
#define KERNEL_OF_SIZE(items) KERNEL __launch_bounds__(items)
#define GLOBAL
#define LOCAL
#define LOCAL_VARIABLE __shared__
#define RESTRICT __restrict__
#define ALIGNED(bytes) __align__(bytes)
#define UNROLL_BY_4 _Pragma("unroll 4")
#define ASM asm
#define VECTORISE_BY_8
#define ENABLE_WIDE_ATOMICS

INLINE u64 group_id() { return blockIdx.x; }
INLINE u64 local_id() { return threadIdx.x; }
INLINE u64 local_size() { return blockDim.x; }
INLINE u64 global_id() { return group_id() * local_size() + local_id(); }
INLINE u64 global_size() { return gridDim.x * local_size(); }
INLINE void local_barrier() { __syncthreads(); }
INLINE void full_barrier() { __syncthreads(); }

INLINE u32 atomic_add(volatile u32* word, u32 amount) { return atomicAdd((u32*)word, amount); }
INLINE u32 atomic_or(volatile u32* word, u32 bits) { return atomicOr((u32*)word, bits); }
INLINE u32 atomic_max(volatile u32* word, u32 value) { return atomicMax((u32*)word, value); }
INLINE u32 atomic_cmpxchg(volatile u32* word, u32 old, u32 value) { return atomicCAS((u32*)word, old, value); }
INLINE u64 atomic_add_u64(volatile u64* place, u64 amount) {
    return atomicAdd((unsigned long long*)place, (unsigned long long)amount);
}
INLINE void atomic_max_u64(volatile u64* place, u64 value) {
    atomicMax((unsigned long long*)place, (unsigned long long)value);
}

INLINE u64 clz(u64 bits) { return __clzll(bits); }
INLINE i64 mul_hi(i64 a, i64 b) { return __mul64hi(a, b); }
INLINE u64 mul_hi(u64 a, u64 b) { return __umul64hi(a, b); }
INLINE i32 clamp(i32 x, i32 least, i32 greatest) { return min(max(x, least), greatest); }
