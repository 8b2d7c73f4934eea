#include "texeldb.cl"

// Replaces each code with its airport's elevation.
__kernel void elevations(TEXELDB db, __global uint* codes) {
    const size_t i = get_global_id(0);
    codes[i] = (uint)airports_find(db, codes[i]).elevation;
}
