// Random fetches, to measure a storage. Like most lookups, each reads a word that says where to
// read next, then two texels side by side.

KERNEL void texeldb_fetch_rate(TEXELDB db, u32 texels, u32 rounds, GLOBAL u32* sums) {
    u32 state = u32(global_id()) * 0x9E3779B9u + 1;
    u32 sum = 0;
    for (u32 turn = 0; turn < rounds; ++turn) {
        state = state * 747796405u + 2891336453u;
        const u32 word = texeldb_word(db, u32(u64(state) * texels >> 30));
        const u32 next = u32(u64((state ^ state >> 15 ^ word) * 0x2C1B3C6Du) * texels >> 32);
        const u32x4 a = texeldb_texel(db, next);
        const u32x4 b = texeldb_texel(db, next ^ 1);
        sum += (a.x + b.x) + (a.y + b.y) + (a.z + b.z) + (a.w + b.w);
    }
    sums[global_id()] = sum;
}
