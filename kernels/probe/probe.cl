// What the probe's kernels share. Their tables hold only positive floats.

TEXELDB_INLINE uint texeldb_scramble(uint bits) {
    bits = (bits ^ bits >> 16) * 0x2C1B3C6Du;
    return (bits ^ bits >> 15) * 0x297A2D39u;
}

// A random number below `count`.
TEXELDB_INLINE uint texeldb_draw(uint* state, uint count) {
    *state = *state * 747796405u + 2891336453u;
    return (uint)((ulong)*state * count >> 32);
}

// Always 0, which no compiler can know: a read whose place adds this must wait for the texel.
TEXELDB_INLINE uint texeldb_after(uint4 texel) {
    return (texel.x | texel.y | texel.z | texel.w) >> 31;
}

// The work-group reads these texels once each, which fills its nearest cache with them.
TEXELDB_INLINE uint texeldb_sweep(TEXELDB db, uint first, uint end) {
    uint zero = 0;
#pragma unroll 4
    for (uint i = first + (uint)get_local_id(0); i < end; i += (uint)get_local_size(0)) {
        zero |= texeldb_after(texeldb_texel(db, i));
    }
    return zero;
}
