// The nearest node; halfway, the lower one.

TEXELDB_INLINE bool $GRID_is_high(const texeldb_span_$REAL* spans, uint corner, uint axis) {
    return spans[axis].nearer_high;
}

TEXELDB_INLINE $GRID_blend $GRID_combine(const texeldb_span_$REAL* spans, const $REAL* nodes, bool in_logs) {
    const $GRID_blend blend = {nodes[0], {0}};
    return $GRID_finish(blend, spans, $GRID_no_bounds(), false, false);
}
