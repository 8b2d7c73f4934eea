// The measures of asof.cl for $REAL times. They take a finer query for the nearest $REAL.

INLINE $REAL texeldb_time_$REAL(u64 time) { return as_$REAL(texeldb_unorder_$KEY($KEY(time), TEXELDB_SIGN_$REAL)); }

INLINE $REAL texeldb_asked_$REAL(texeldb_asof query) { return texeldb_time_$REAL(query.sought + u64(query.lean == 2)); }

INLINE bool texeldb_reaches_$REAL(texeldb_asof query, u64 ahead) {
    return texeldb_time_$REAL(ahead) <= texeldb_asked_$REAL(query) + as_$REAL($KEY(query.tolerance));
}

INLINE bool texeldb_behind_wins_$REAL(texeldb_asof query, u64 behind, u64 ahead) {
    const $REAL asked = texeldb_asked_$REAL(query);
    return asked - texeldb_time_$REAL(behind) <= texeldb_time_$REAL(ahead) - asked;
}
