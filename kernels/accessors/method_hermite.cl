// A curve of cubics, from the values and slopes at the ends of a cell.

INLINE bool $GRID_is_high(const texeldb_span_$REAL spans[$AXES], u32 corner, u32 axis) {
    return corner == 1;
}

// `nodes` holds the low value, its slope, the high value and its slope.
INLINE $GRID_blend $GRID_combine(const texeldb_span_$REAL spans[$AXES], const $REAL nodes[4], bool in_logs) {
    UNFUSED
    const $REAL t = spans[0].t;
    $GRID_bounds bounds = $GRID_no_bounds();
    bounds = $GRID_widen(bounds, nodes[0], t != 1);
    bounds = $GRID_widen(bounds, nodes[2], t != 0);
    const $REAL low = $GRID_term(nodes[0], bounds, in_logs);
    const $REAL high = $GRID_term(nodes[2], bounds, in_logs);
    const $REAL low_slope = rounded(nodes[1] * spans[0].width);
    const $REAL high_slope = rounded(nodes[3] * spans[0].width);
    const $REAL cubed = low_slope + high_slope - 2 * (high - low);
    const $REAL squared = high - low - low_slope - cubed;

    $GRID_blend blend;
    blend.value = t == 0 ? low : t == 1 ? high : fma(t, fma(t, fma(t, cubed, squared), low_slope), low);
    blend.gradient[0] = t == 0 ? low_slope : t == 1 ? high_slope : fma(t, fma(t, 3 * cubed, 2 * squared), low_slope);
    return $GRID_finish(blend, spans, bounds, in_logs, $MONOTONE);
}
