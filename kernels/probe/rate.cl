// Independent random reads by every work-item: four in each round.

KERNEL void texeldb_probe_rate(GLOBAL u32* sums, u32 rounds, u32 seed, TEXELDB db,
                               u32 texels) {
    u32 state = texeldb_scramble(texeldb_scramble(u32(global_id())) + seed);
    u32x4 sum = texeldb_four_of(0);
    for (u32 turn = 0; turn < rounds; ++turn) {
        UNROLL
        for (u32 read = 0; read < 4; ++read) {
            const u32x4 texel = texeldb_texel(db, texeldb_draw(&state, texels));
            sum = u32x4(sum.x + texel.x, sum.y + texel.y, sum.z + texel.z, sum.w + texel.w);
        }
    }
    sums[global_id()] = sum.x + sum.y + sum.z + sum.w;
}
