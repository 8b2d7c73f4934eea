// One work-item follows a chain of random reads, each waiting for the one before.

__kernel void texeldb_probe_latency(__global uint* sums, uint rounds, uint seed, TEXELDB db,
                                    uint texels, uint warmed_texels) {
    // A launch may find the nearest cache empty.
    uint zero = texeldb_sweep(db, 0, warmed_texels);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        uint state = texeldb_scramble(seed);
        for (uint turn = 0; turn < rounds; ++turn) {
            zero = texeldb_after(texeldb_texel(db, texeldb_draw(&state, texels) + zero));
        }
    }
    sums[get_global_id(0)] = zero;
}
