// One job of texeldb-bench-languages, in OpenCL. job.cu and job.comp are the same in CUDA and GLSL.

#if defined(SAMPLER)
__kernel void job(TEXELDB db, __global const uint* restrict in, __global uint* restrict out) {
    uint state = in[get_global_id(0)];
    uint sum = 0;
    for (int k = 0; k < 64; ++k) {
        state = state * 1664525u + 1013904223u;
        const uint4 bits = as_uint4(generated_at(db, mul_hi(state, (uint)generated_ROWS)).value);
        sum += bits.x + 3 * bits.y + 5 * bits.z + 7 * bits.w;
    }
    out[get_global_id(0)] = sum;
}
#elif defined(KEY)
__kernel void job(TEXELDB db, __global const long* restrict in, __global long* restrict out) {
    const uint i = get_global_id(0);
    out[i] = keyed_find(db, in[i]).value;
}
#elif defined(TRILINEAR)
__kernel void job(TEXELDB db, __global const float* restrict in, __global float* restrict out) {
    const uint i = get_global_id(0);
    out[i] = cube_interpolate(db, in[i], in[ITEMS + i], in[2 * ITEMS + i]).c0;
}
#endif
