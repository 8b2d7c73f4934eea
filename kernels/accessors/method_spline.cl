// A cubic spline over several axes, from four B-spline coefficients along each.

STRUCT($GRID_taps) {
    $REAL weight[4];
    $REAL slope[4];
    u32 step_words;
};

// The one node fetched is the stored value, which a point on a node must give exactly.
INLINE bool $GRID_is_high(const texeldb_span_$REAL spans[$AXES], u32 corner, u32 axis) {
    return spans[axis].t == 1;
}

INLINE $GRID_taps $GRID_taps_at(TEXELDB db, texeldb_span_$REAL span, u32 weights_word, u32 step_words) {
    UNFUSED
    $GRID_taps taps;
    taps.step_words = step_words;
    UNROLL
    for (u32 tap = 0; tap < 4; ++tap) {
        $REAL terms[4];
        UNROLL
        for (u32 power = 0; power < 4; ++power) {
            terms[power] = texeldb_fetch_$REAL(db, weights_word + (span.low * 16 + tap * 4 + power) * $WORDS);
        }
        taps.weight[tap] = fma(span.t, fma(span.t, fma(span.t, terms[3], terms[2]), terms[1]), terms[0]);
        taps.slope[tap] = fma(span.t, fma(span.t, 3 * terms[3], 2 * terms[2]), terms[1]);
    }
    return taps;
}

INLINE $GRID_blend $GRID_combine(TEXELDB db, const texeldb_span_$REAL spans[$AXES],
                                         const $GRID_taps taps[$AXES], u32 first_word, $REAL node, bool in_logs) {
    UNFUSED
    bool on_node = true;
    UNROLL
    for (u32 axis = 0; axis < $AXES; ++axis) {
        first_word += spans[axis].low * taps[axis].step_words;
        on_node = on_node && (spans[axis].t == 0 || spans[axis].t == 1);
    }
    // Summing differences from a nearby value keeps a large offset from swamping the detail.
    const $REAL level = in_logs ? log(node) : node;
    $GRID_blend blend = $GRID_flat(0);
    for (u32 number = 0; number < 1u << 2 * $AXES; ++number) {
        u32 word = first_word;
        $REAL weights[$AXES + 1];
        UNROLL
        for (u32 along = 0; along <= $AXES; ++along) {
            weights[along] = 1;
        }
        UNROLL
        for (u32 axis = 0; axis < $AXES; ++axis) {
            const u32 tap = number >> 2 * ($AXES - 1 - axis) & 3u;
            word += tap * taps[axis].step_words;
            UNROLL
            for (u32 along = 0; along <= $AXES; ++along) {
                weights[along] *= along == axis ? taps[axis].slope[tap] : taps[axis].weight[tap];
            }
        }
        const $REAL term = texeldb_fetch_$REAL(db, word) - level;
        blend.value = fma(weights[$AXES], term, blend.value);
        UNROLL
        for (u32 along = 0; along < $AXES; ++along) {
            blend.gradient[along] = fma(weights[along], term, blend.gradient[along]);
        }
    }
    blend.value = on_node ? (in_logs ? 0 : node) : in_logs ? blend.value : node + blend.value;
    const $GRID_bounds bounds = {node, node, node};
    return $GRID_finish(blend, spans, bounds, in_logs, false);
}
