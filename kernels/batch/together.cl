// Fetches $COUNT corners of every work-item's point, with neighbouring work-items taking one
// point's corners in the same instruction: a GPU then asks for each cache line once. Only the first
// $USED words of each come back. The whole work-group must make each call.

// Texels pass through a word at a time, the two trays in turn. Room for whole texels comes out of
// the first-level cache on some cards, and measured a third slower. The padding spreads one
// point's corners over the banks of local memory.
STRUCT($GRID_exchange) {
    u32 trays[2][$COUNT][$GROUP + 32 / $COUNT];
};

// Swaps where a work-item's own corners start for where those that it is to fetch do.
INLINE void $GRID_share_out(u32* words, LOCAL $GRID_exchange* exchange) {
    const u32 me = u32(local_id());
    UNROLL
    for (u32 corner = 0; corner < $COUNT; ++corner) {
        exchange->trays[1][corner][me] = words[corner];
    }
    local_barrier();
    UNROLL
    for (u32 turn = 0; turn < $COUNT; ++turn) {
        const u32 task = turn * $GROUP + me;
        words[turn] = exchange->trays[1][task % $COUNT][task / $COUNT];
    }
}

// Fetches `further` words on from those, which must be the same for all. `earlier` counts the calls
// since they were shared out.
INLINE void $GRID_fetch_together(TEXELDB db, const u32* words, u32 further, u32 earlier, $UNIT* values,
                                 LOCAL $GRID_exchange* exchange) {
    const u32 me = u32(local_id());
    u32x4 fetched[$COUNT];
    UNROLL
    for (u32 turn = 0; turn < $COUNT; ++turn) {
        fetched[turn] = $AS_TEXEL($GRID_fetch_node(db, words[turn] + further));
    }
    u32 mine[$COUNT][4] = {{0}};
    UNROLL
    for (u32 word = 0; word < $USED; ++word) {
        const u32 tray = (earlier * $USED + word) % 2;
        UNROLL
        for (u32 turn = 0; turn < $COUNT; ++turn) {
            const u32 task = turn * $GROUP + me;
            exchange->trays[tray][task % $COUNT][task / $COUNT] = texeldb_pick(fetched[turn], word);
        }
        local_barrier();
        UNROLL
        for (u32 corner = 0; corner < $COUNT; ++corner) {
            mine[corner][word] = exchange->trays[tray][corner][me];
        }
    }
    UNROLL
    for (u32 corner = 0; corner < $COUNT; ++corner) {
        values[corner] = u32x4(mine[corner][0], mine[corner][1], mine[corner][2], mine[corner][3])$PART;
    }
}
