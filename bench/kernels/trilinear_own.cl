// An application's kernel that does the job of trilinear.cl through an accessor.
#include "texeldb.cl"

__kernel void trilinear(__global float* restrict out, uint count, __global const float* restrict xs,
                        __global const float* restrict ys, __global const float* restrict zs,
                        TEXELDB db) {
    const uint i = get_global_id(0);
    if (i < count) {
        out[i] = cube_interpolate(db, xs[i], ys[i], zs[i]).c0;
    }
}
