// A cubic spline over several axes, from four B-spline coefficients along each.

typedef struct {
    $REAL weight[4];
    $REAL slope[4];
    uint step_words;
} $GRID_taps;

// The one node fetched is the stored value, which a point on a node must give exactly.
TEXELDB_INLINE bool $GRID_is_high(const texeldb_span_$REAL* spans, uint corner, uint axis) {
    return spans[axis].t == 1;
}

TEXELDB_INLINE $GRID_taps $GRID_taps_at(TEXELDB db, texeldb_span_$REAL span, uint weights_word, uint step_words) {
    TEXELDB_UNFUSED
    $GRID_taps taps;
    taps.step_words = step_words;
#pragma unroll
    for (uint tap = 0; tap < 4; ++tap) {
        $REAL terms[4];
#pragma unroll
        for (uint power = 0; power < 4; ++power) {
            terms[power] = texeldb_fetch_$REAL(db, weights_word + (span.low * 16 + tap * 4 + power) * $WORDS);
        }
        taps.weight[tap] = fma(span.t, fma(span.t, fma(span.t, terms[3], terms[2]), terms[1]), terms[0]);
        taps.slope[tap] = fma(span.t, fma(span.t, 3 * terms[3], 2 * terms[2]), terms[1]);
    }
    return taps;
}

TEXELDB_INLINE $GRID_blend $GRID_combine(TEXELDB db, const texeldb_span_$REAL* spans,
                                         const $GRID_taps* taps, uint first_word, $REAL node, bool in_logs) {
    TEXELDB_UNFUSED
    bool on_node = true;
#pragma unroll
    for (uint axis = 0; axis < $AXES; ++axis) {
        first_word += spans[axis].low * taps[axis].step_words;
        on_node = on_node && (spans[axis].t == 0 || spans[axis].t == 1);
    }
    // Summing differences from a nearby value keeps a large offset from swamping the detail.
    const $REAL level = in_logs ? log(node) : node;
    $GRID_blend blend = {0, {0}};
    for (uint number = 0; number < 1 << 2 * $AXES; ++number) {
        uint word = first_word;
        $REAL weights[$AXES + 1];
#pragma unroll
        for (uint along = 0; along <= $AXES; ++along) {
            weights[along] = 1;
        }
#pragma unroll
        for (uint axis = 0; axis < $AXES; ++axis) {
            const uint tap = number >> 2 * ($AXES - 1 - axis) & 3;
            word += tap * taps[axis].step_words;
#pragma unroll
            for (uint along = 0; along <= $AXES; ++along) {
                weights[along] *= along == axis ? taps[axis].slope[tap] : taps[axis].weight[tap];
            }
        }
        const $REAL term = texeldb_fetch_$REAL(db, word) - level;
        blend.value = fma(weights[$AXES], term, blend.value);
#pragma unroll
        for (uint along = 0; along < $AXES; ++along) {
            blend.gradient[along] = fma(weights[along], term, blend.gradient[along]);
        }
    }
    blend.value = on_node ? (in_logs ? 0 : node) : in_logs ? blend.value : node + blend.value;
    const $GRID_bounds bounds = {node, node, node};
    return $GRID_finish(blend, spans, bounds, in_logs, false);
}
