// An as-of query in any direction. Times are ordered, as a search has them.

STRUCT(texeldb_asof) {
    u64 sought;
    // Where the query itself lies: at `sought` (0), above it (1), over halfway to the next value of
    // its type (2), or below every one (-1).
    i32 lean;
    bool looks_back;
    bool looks_ahead;
    bool exact;   // Whether a row at the very value answers.
    bool limited; // Whether there is a tolerance.
    u64 tolerance;
};

INLINE bool texeldb_reaches_integer(texeldb_asof query, u64 ahead) { return ahead - query.sought <= query.tolerance; }

INLINE bool texeldb_behind_wins_integer(texeldb_asof query, u64 behind, u64 ahead) {
    const u64 way = ahead - query.sought;
    return way >= u64(query.lean) && way - u64(query.lean) >= query.sought - behind;
}
