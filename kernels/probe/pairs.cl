// The work-group empties its nearest cache by reading another table. Then one work-item misses at
// each of up to 256 `sites`, and once that texel has come, reads the one `offset` further on.
//
// This is done only once in a launch. In a loop, an H200 keeps the lines that were read twice
// through a flood of others, and their first reads no longer miss.

__kernel void texeldb_probe_pairs(__global uint* sums, uint site_count, uint seed, TEXELDB db,
                                  TEXELDB other, uint other_texels, __global const uint* sites,
                                  int offset) {
    __local uint places[256]; // Out of the cache's way.
    for (uint i = (uint)get_local_id(0); i < site_count; i += (uint)get_local_size(0)) {
        places[i] = sites[i];
    }
    uint zero = 0;
    for (uint first = 0; first < other_texels; first += 1024) {
        const uint end = min(first + 1024, other_texels);
        zero = texeldb_sweep(other, first + zero, end);
        zero = texeldb_sweep(other, first + zero, end); // Twice, to rank with the sites' lines.
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        for (uint i = 0; i < site_count; ++i) {
            const uint place = places[i];
            zero = texeldb_after(texeldb_texel(db, place + zero));
            zero = texeldb_after(texeldb_texel(db, place + offset + zero));
        }
    }
    sums[get_global_id(0)] = zero;
}
