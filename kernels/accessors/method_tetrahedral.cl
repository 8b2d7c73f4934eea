// Tetrahedral interpolation: four corners on a walk from the low corner to the high one.

// When the walk moves along an axis: the largest fraction first, and among equals the first axis.
INLINE u32 $GRID_turn(const texeldb_span_$REAL spans[$AXES], u32 axis) {
    u32 turn = 0;
    UNROLL
    for (u32 other = 0; other < 3; ++other) {
        turn += u32(spans[other].t > spans[axis].t || (spans[other].t == spans[axis].t && other < axis));
    }
    return turn;
}

INLINE bool $GRID_is_high(const texeldb_span_$REAL spans[$AXES], u32 corner, u32 axis) {
    return $GRID_turn(spans, axis) < corner;
}

INLINE $GRID_blend $GRID_combine(const texeldb_span_$REAL spans[$AXES], const $REAL nodes[4], bool in_logs) {
    UNFUSED
    const u32 turns[3] = {$GRID_turn(spans, 0), $GRID_turn(spans, 1), $GRID_turn(spans, 2)};
    $REAL sorted[5] = {1, 0, 0, 0, 0};
    $GRID_bounds bounds = $GRID_no_bounds();
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        sorted[i + 1] = turns[0] == i ? spans[0].t : turns[1] == i ? spans[1].t : turns[2] == i ? spans[2].t : 0;
        bounds = $GRID_widen(bounds, nodes[i], sorted[i] != sorted[i + 1]);
    }
    $REAL terms[4];
    $GRID_blend blend;
    blend.value = 0;
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        const $REAL weight = sorted[i] - sorted[i + 1];
        terms[i] = $GRID_term(nodes[i], bounds, in_logs);
        blend.value = weight == 0 ? blend.value : fma(weight, terms[i], blend.value);
    }
    UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
        blend.gradient[axis] = turns[axis] == 0   ? terms[1] - terms[0]
                               : turns[axis] == 1 ? terms[2] - terms[1]
                                                  : terms[3] - terms[2];
    }
    return $GRID_finish(blend, spans, bounds, in_logs, true);
}
