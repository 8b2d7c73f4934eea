// One work-item follows a chain of random reads, each waiting for the one before.

KERNEL void texeldb_probe_latency(GLOBAL u32* sums, u32 rounds, u32 seed, TEXELDB db,
                                  u32 texels, u32 warmed_texels) {
    // A launch may find the nearest cache empty.
    u32 zero = texeldb_sweep(db, 0, warmed_texels);
    full_barrier();
    if (local_id() == 0) {
        u32 state = texeldb_scramble(seed);
        for (u32 turn = 0; turn < rounds; ++turn) {
            zero = texeldb_after(texeldb_texel(db, texeldb_draw(&state, texels) + zero));
        }
    }
    sums[global_id()] = zero;
}
