// Independent random reads by every work-item: four in each round.

__kernel void texeldb_probe_rate(__global uint* sums, uint rounds, uint seed, TEXELDB db,
                                 uint texels) {
    uint state = texeldb_scramble(texeldb_scramble((uint)get_global_id(0)) + seed);
    uint4 sum = 0;
    for (uint turn = 0; turn < rounds; ++turn) {
        sum += texeldb_texel(db, texeldb_draw(&state, texels));
        sum += texeldb_texel(db, texeldb_draw(&state, texels));
        sum += texeldb_texel(db, texeldb_draw(&state, texels));
        sum += texeldb_texel(db, texeldb_draw(&state, texels));
    }
    sums[get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}
