// Fetches the $COUNT corners of every work-item's point, with neighbouring work-items taking one
// point's corners in the same instruction: a GPU then asks for each cache line once.
// The whole work-group must call it.

// Texels pass through a word at a time, the two trays in turn. Room for whole texels comes out of
// the first-level cache on some cards, and measured a third slower. The padding spreads one
// point's corners over the banks of local memory.
typedef struct {
    uint trays[2][$COUNT][$GROUP + 32 / $COUNT];
} $GRID_exchange;

TEXELDB_INLINE void $GRID_fetch_together(TEXELDB db, const uint* words, $UNIT* values,
                                         __local $GRID_exchange* exchange) {
    const uint me = (uint)get_local_id(0);
#pragma unroll
    for (uint corner = 0; corner < $COUNT; ++corner) {
        exchange->trays[1][corner][me] = words[corner];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 fetched[$COUNT];
#pragma unroll
    for (uint turn = 0; turn < $COUNT; ++turn) {
        const uint task = turn * $GROUP + me;
        fetched[turn] = (uint4)($GRID_fetch_node(db, exchange->trays[1][task % $COUNT][task / $COUNT]));
    }
    uint mine[$COUNT][4] = {{0}};
#pragma unroll
    for (uint word = 0; word < sizeof($UNIT) / 4; ++word) {
#pragma unroll
        for (uint turn = 0; turn < $COUNT; ++turn) {
            const uint task = turn * $GROUP + me;
            exchange->trays[word % 2][task % $COUNT][task / $COUNT] = texeldb_pick(fetched[turn], word);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint corner = 0; corner < $COUNT; ++corner) {
            mine[corner][word] = exchange->trays[word % 2][corner][me];
        }
    }
#pragma unroll
    for (uint corner = 0; corner < $COUNT; ++corner) {
        values[corner] = ((uint4)(mine[corner][0], mine[corner][1], mine[corner][2], mine[corner][3])).$PARTS;
    }
}
