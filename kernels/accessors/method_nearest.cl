// The nearest node; halfway, the lower one.

INLINE bool $GRID_is_high(const texeldb_span_$REAL spans[$AXES], u32 corner, u32 axis) {
    return spans[axis].nearer_high;
}

INLINE $GRID_blend $GRID_combine(const texeldb_span_$REAL spans[$AXES], const $REAL nodes[1], bool in_logs) {
    return $GRID_finish($GRID_flat(nodes[0]), spans, $GRID_no_bounds(), false, false);
}
