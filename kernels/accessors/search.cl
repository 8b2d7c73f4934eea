// Finding a value among sorted $KEY keys. engine/layout/search.hpp describes the guide.

// It has no bool: the padding makes NVIDIA's compiler keep a grid's axes in memory.
typedef struct {
    uint keys_word;
    uint stride;
    uint begin; // The run of keys to search.
    uint end;
    uint nodes_texel;
    uint entries_texel;
    uint first_root;
    uint last_root; // Counted from the first.
    uint root_shift;
    $KEY root_origin;
} texeldb_search_$KEY;

TEXELDB_INLINE $KEY texeldb_join_$KEY(uint2 words) { return ($KEY)((ulong)words.y << 32 | words.x); }

TEXELDB_INLINE $KEY texeldb_fetch_$KEY(TEXELDB db, uint word) {
    return sizeof($KEY) == 4 ? texeldb_word(db, word) : texeldb_join_$KEY(texeldb_pair(db, word));
}

TEXELDB_INLINE uint texeldb_cell_$KEY($KEY key, $KEY origin, uint shift, uint last) {
    return (uint)min((max(key, origin) - origin) >> shift, ($KEY)last);
}

// How many of twelve ascending bytes are below `bound`, and whether the next one is above `mark`.
TEXELDB_INLINE uint2 texeldb_pass_marks_$KEY(uint4 entry, uint bound, uint mark) {
#if TEXELDB_ON_CPU
    const uchar16 marks = as_uchar16(entry);
    const ulong2 below = as_ulong2(marks < (uchar)bound);
    const ulong2 tied = as_ulong2(marks >= (uchar)bound & marks <= (uchar)mark);
    const uint passed = (uint)(popcount(below.x >> 32) + popcount(below.y)) / 8;
    return (uint2)(passed, (passed < 12) & ((tied.x >> 32 | tied.y) == 0));
#else
    // In each half of a word, bit 8 of bound + 255 - byte says that the byte is below.
    const uint3 raised = (uint3)(bound * 0x10001u + 0xFF00FFu);
    const uint3 below = (raised - (entry.yzw & 0xFF00FFu) & 0x1000100u) +
                        (raised - (entry.yzw >> 8 & 0xFF00FFu) & 0x1000100u);
    const uint passed = (below.x + below.y + below.z) * 0x10001u >> 24;
    const uint next = texeldb_pick(entry, 1 + passed / 4) >> passed % 4 * 8 & 255;
    return (uint2)(passed, passed < 12 && next > mark);
#endif
}

TEXELDB_INLINE uint texeldb_root_$KEY(texeldb_search_$KEY search, $KEY key) {
    return search.first_root + texeldb_cell_$KEY(key, search.root_origin, search.root_shift, search.last_root);
}

TEXELDB_INLINE uint texeldb_cell_in_node_$KEY(uint4 node, $KEY key) {
    return texeldb_cell_$KEY(key, texeldb_join_$KEY(node.xy), node.w & 63, node.w >> 6);
}

// The word where the first entry on a key's way starts.
TEXELDB_INLINE uint texeldb_first_entry_$KEY(TEXELDB db, texeldb_search_$KEY search, $KEY key) {
    const uint4 node = texeldb_texel(db, search.nodes_texel + texeldb_root_$KEY(search, key));
    return 4 * (search.entries_texel + node.z + texeldb_cell_in_node_$KEY(node, key));
}

// A place before which no key is greater than `key`, and whether all from there on are.
TEXELDB_INLINE uint2 texeldb_guide_$KEY(TEXELDB db, texeldb_search_$KEY search, $KEY key) {
    uint4 entry = (uint4)(texeldb_root_$KEY(search, key));
    uint4 node = 0;
    uint cell = 0;
    // With the test at the end, Mesa 22 loses the node of a lane that leaves the loop early.
    for (entry.x |= 0x80000000u; entry.x >> 31;) {
        node = texeldb_texel(db, search.nodes_texel + (entry.x & 0x7FFFFFFFu));
        cell = texeldb_cell_in_node_$KEY(node, key);
        entry = texeldb_texel(db, search.entries_texel + node.z + cell);
    }
    const uint shift = node.w & 63;
    const $KEY start = texeldb_join_$KEY(node.xy) + (($KEY)cell << shift);
    const uint mark = texeldb_cell_$KEY(key, start, max(shift, 8u) - 8, 255);
    // In a narrow cell the marks are the keys themselves, so a tie is a key passed. 255 also pads.
    const bool ties_pass = (shift <= 8) & (key >= start) & (mark < 255);
    return (uint2)(entry.x, 0) + texeldb_pass_marks_$KEY(entry, mark + ties_pass, mark);
}

// The place after the last key that is at most `key`, or the run's beginning. It scans 32 bytes at
// a time, which is what a cache miss brings in.
TEXELDB_INLINE uint texeldb_rank_$KEY(TEXELDB db, texeldb_search_$KEY search, $KEY key) {
    const uint step = 8 / search.stride;
    const uint2 guided = texeldb_guide_$KEY(db, search, key);
    uint rank = guided.x;
    bool settled = guided.y;
    for (uint first = rank - rank % step; !settled; first += step) {
        const uint texel = (search.keys_word + first * search.stride) / 4;
        const uint4 low = texeldb_texel(db, texel);
        const uint4 high = texeldb_texel(db, texel + 1);
        const uint words[9] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w, 0};
#pragma unroll
        for (uint word = 0; word < 8; ++word) {
            const uint place = first + word / search.stride;
            const bool passed = texeldb_join_$KEY((uint2)(words[word], words[word + 1])) <= key;
            if (word % search.stride == 0 && place == rank && place < search.end && passed) {
                ++rank;
            }
        }
        settled = rank < first + step;
    }
    return rank;
}
