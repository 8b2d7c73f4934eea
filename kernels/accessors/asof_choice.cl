// Which place of a series answers an as-of query. $SERIES_time gives a place's time, and
// $SERIES_reach the last value within its tolerance.

// Even cells repeat a row all across a gap, so this leaps.
INLINE u32 $SERIES_first_after(TEXELDB db, u32 place, u32 end, u64 sought) {
    for (u32 leap = 1; place < end && $SERIES_time(db, place) <= sought;) {
        const bool lands_short = leap < end - place && $SERIES_time(db, place + leap) <= sought;
        place += lands_short ? leap : 1u;
        leap = lands_short ? 2 * leap : 1u;
    }
    return place;
}

// One more than the place, or 0 if none answers. `rank` is one past the place that a search found.
INLINE u32 $SERIES_choose(TEXELDB db, texeldb_asof query, u32 begin, u32 rank, u32 end) {
    if (query.lean < 0) {
        return query.looks_ahead && !query.limited && begin < end ? begin + 1 : 0u;
    }
    const bool is_hit = rank > begin && query.lean == 0 && $SERIES_time(db, rank - 1) == query.sought;
    if (is_hit && query.exact) {
        return rank;
    }
    u32 behind = rank - u32(is_hit);
    behind = query.looks_back && behind > begin ? behind : 0u;
    if (behind != 0 && query.limited) {
        const u64 reach = $SERIES_reach(db, behind - 1);
        behind = query.sought < reach || (query.sought == reach && query.lean == 0) ? behind : 0u;
    }
    const u32 ahead = query.looks_ahead ? $SERIES_first_after(db, rank, end, query.sought) : end;
    if (ahead == end) {
        return behind;
    }
    const u64 time = $SERIES_time(db, ahead);
    const bool is_too_far = query.limited && !texeldb_reaches_$MEASURE(query, time);
    const bool loses = behind != 0 && texeldb_behind_wins_$MEASURE(query, $SERIES_time(db, behind - 1), time);
    return is_too_far || loses ? behind : ahead + 1;
}
