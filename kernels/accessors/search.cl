// Finding a value among sorted $KEY keys. engine/layout/search.hpp describes the guide.

// It has no padding, which would make NVIDIA's OpenCL keep a grid's axes in memory: ten times slower.
STRUCT(texeldb_search_$KEY) {
    u32 keys_word;
    u32 stride;
    u32 begin; // The run of keys to search.
    u32 end;
    u32 roots_texel;
    u32 entries_texel;
    u32 first_root;
    u32 last_root; // Counted from the first.
    $KEY root_shift;
    $KEY root_origin;
};

INLINE $KEY texeldb_join_$KEY(u32 low, u32 high) { return $KEY(u64(high) << 32 | u64(low)); }

INLINE $KEY texeldb_fetch_$KEY(TEXELDB db, u32 word) {
    if ($WORDS == 1) {
        return $KEY(texeldb_word(db, word));
    }
    const u32x2 pair = texeldb_pair(db, word);
    return texeldb_join_$KEY(pair.x, pair.y);
}

INLINE u32 texeldb_cell_$KEY($KEY key, $KEY origin, u32 shift, u32 last) {
    return u32(min((max(key, origin) - origin) >> shift, $KEY(last)));
}

// In each half of a word, bit 8 of bound + 255 - byte says that the byte is below the bound.
INLINE u32 texeldb_bytes_below_$KEY(u32 bytes, u32 bound) {
    const u32 raised = bound * 0x10001u + 0xFF00FFu;
    return ((raised - (bytes & 0xFF00FFu)) & 0x1000100u) + ((raised - (bytes >> 8 & 0xFF00FFu)) & 0x1000100u);
}

// How many of twelve ascending bytes are below `bound`, and whether the next one is above `mark`.
INLINE u32x2 texeldb_pass_marks_$KEY(u32x4 entry, u32 bound, u32 mark) {
#if ON_CPU
    return texeldb_pass_marks_on_cpu(entry, bound, mark);
#else
    const u32 below = texeldb_bytes_below_$KEY(entry.y, bound) + texeldb_bytes_below_$KEY(entry.z, bound) +
                      texeldb_bytes_below_$KEY(entry.w, bound);
    const u32 passed = below * 0x10001u >> 24;
    const u32 next = texeldb_pick(entry, 1 + passed / 4) >> passed % 4 * 8 & 255u;
    return u32x2(passed, u32(passed < 12 && next > mark));
#endif
}

INLINE u32x4 texeldb_root_$KEY(TEXELDB db, texeldb_search_$KEY search, $KEY key) {
    const u32 root = texeldb_cell_$KEY(key, search.root_origin, u32(search.root_shift), search.last_root);
    return texeldb_texel(db, search.roots_texel + search.first_root + root);
}

INLINE u32 texeldb_cell_in_node_$KEY(u32x4 node, $KEY key) {
    return texeldb_cell_$KEY(key, texeldb_join_$KEY(node.z, node.w), node.y & 63u, node.y >> 6);
}

// The word where the first entry on a key's way starts.
INLINE u32 texeldb_first_entry_$KEY(TEXELDB db, texeldb_search_$KEY search, $KEY key) {
    const u32x4 node = texeldb_root_$KEY(db, search, key);
    return 4 * (search.entries_texel + (node.x & 0x7FFFFFFFu) + texeldb_cell_in_node_$KEY(node, key));
}

// A place before which no key is greater than `key`, and whether all from there on are. Unless
// `passes_equals`, no key before it is equal either.
INLINE u32x2 texeldb_guide_$KEY(TEXELDB db, texeldb_search_$KEY search, $KEY key, bool passes_equals) {
    u32x4 entry = texeldb_root_$KEY(db, search, key);
    u32x4 node = entry;
    u32 cell = 0;
    // With the test at the end, Mesa 22 loses the node of a lane that leaves the loop early.
    while (entry.x >> 31 != 0) {
        node = entry;
        cell = texeldb_cell_in_node_$KEY(node, key);
        entry = texeldb_texel(db, search.entries_texel + (node.x & 0x7FFFFFFFu) + cell);
    }
    const u32 shift = node.y & 63u;
    const $KEY start = texeldb_join_$KEY(node.z, node.w) + ($KEY(cell) << shift);
    const u32 mark = texeldb_cell_$KEY(key, start, max(shift, 8u) - 8, 255);
    // In a narrow cell the marks are the keys themselves, so a tie is a key passed. 255 also pads.
    const bool ties_pass = passes_equals AND (shift <= 8) AND (key >= start) AND (mark < 255);
    const u32x2 passed = texeldb_pass_marks_$KEY(entry, mark + u32(ties_pass), mark);
    return u32x2(entry.x + passed.x, passed.y);
}

// Goes on from where the guide led, 32 bytes at a time, which is what a cache miss brings in.
INLINE u32 texeldb_scan_$KEY(TEXELDB db, texeldb_search_$KEY search, $KEY key, u32x2 guided) {
    const u32 step = 8 / search.stride;
    u32 rank = guided.x;
    bool settled = guided.y != 0;
    for (u32 first = rank - rank % step; !settled; first += step) {
        const u32 texel = (search.keys_word + first * search.stride) / 4;
        const u32x4 low = texeldb_texel(db, texel);
        const u32x4 high = texeldb_texel(db, texel + 1);
        const u32 words[9] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w, 0u};
        UNROLL
        for (u32 word = 0; word < 8; ++word) {
            const u32 place = first + word / search.stride;
            const bool passed = texeldb_join_$KEY(words[word], words[word + 1]) <= key;
            if (word % search.stride == 0 && place == rank && place < search.end && passed) {
                ++rank;
            }
        }
        settled = rank < first + step;
    }
    return rank;
}

// The place after the last key that is at most `key`, or the run's beginning.
INLINE u32 texeldb_rank_$KEY(TEXELDB db, texeldb_search_$KEY search, $KEY key) {
    return texeldb_scan_$KEY(db, search, key, texeldb_guide_$KEY(db, search, key, true));
}
