// Random fetches, to measure a storage. Like most lookups, each reads a word that says where to
// read next, then two texels side by side.

__kernel void texeldb_fetch_rate(TEXELDB db, uint texels, uint rounds, __global uint* sums) {
    uint state = (uint)get_global_id(0) * 0x9E3779B9u + 1;
    uint sum = 0;
    for (uint turn = 0; turn < rounds; ++turn) {
        state = state * 747796405u + 2891336453u;
        const uint word = texeldb_word(db, (uint)((ulong)state * texels >> 30));
        const uint next = (uint)((ulong)((state ^ state >> 15 ^ word) * 0x2C1B3C6Du) * texels >> 32);
        const uint4 pair = texeldb_texel(db, next) + texeldb_texel(db, next ^ 1);
        sum += pair.x + pair.y + pair.z + pair.w;
    }
    sums[get_global_id(0)] = sum;
}
