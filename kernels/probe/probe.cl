// What the probe's kernels share. Their tables hold only positive floats.

INLINE u32 texeldb_scramble(u32 bits) {
    bits = (bits ^ bits >> 16) * 0x2C1B3C6Du;
    return (bits ^ bits >> 15) * 0x297A2D39u;
}

// A random number below `count`.
INLINE u32 texeldb_draw(u32* state, u32 count) {
    *state = *state * 747796405u + 2891336453u;
    return u32(u64(*state) * count >> 32);
}

// Always 0, which no compiler can know: a read whose place adds this must wait for the texel.
INLINE u32 texeldb_after(u32x4 texel) {
    return (texel.x | texel.y | texel.z | texel.w) >> 31;
}

// The work-group reads these texels once each, which fills its nearest cache with them.
INLINE u32 texeldb_sweep(TEXELDB db, u32 first, u32 end) {
    u32 zero = 0;
    UNROLL_BY_4
    for (u32 i = first + u32(local_id()); i < end; i += u32(local_size())) {
        zero |= texeldb_after(texeldb_texel(db, i));
    }
    return zero;
}
