// The work-group empties its nearest cache by reading another table. Then one work-item misses at
// each of up to 256 `sites`, and once that texel has come, reads the one `offset` further on.
//
// This is done only once in a launch. In a loop, an H200 keeps the lines that were read twice
// through a flood of others, and their first reads no longer miss.

KERNEL void texeldb_probe_pairs(GLOBAL u32* sums, u32 site_count, u32 seed, TEXELDB db,
                                TEXELDB other, u32 other_texels, GLOBAL const u32* sites,
                                i32 offset) {
    LOCAL_VARIABLE u32 places[256]; // Out of the cache's way.
    for (u32 i = u32(local_id()); i < site_count; i += u32(local_size())) {
        places[i] = sites[i];
    }
    u32 zero = 0;
    for (u32 first = 0; first < other_texels; first += 1024) {
        const u32 end = min(first + 1024, other_texels);
        zero = texeldb_sweep(other, first + zero, end);
        zero = texeldb_sweep(other, first + zero, end); // Twice, to rank with the sites' lines.
    }
    full_barrier();
    if (local_id() == 0) {
        for (u32 i = 0; i < site_count; ++i) {
            const u32 place = places[i];
            zero = texeldb_after(texeldb_texel(db, place + zero));
            zero = texeldb_after(texeldb_texel(db, place + offset + zero));
        }
    }
    sums[global_id()] = zero;
}
