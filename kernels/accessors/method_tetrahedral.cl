// Tetrahedral interpolation: four corners on a walk from the low corner to the high one.

// When the walk moves along an axis: the largest fraction first, and among equals the first axis.
TEXELDB_INLINE uint $GRID_turn(const texeldb_span_$REAL* spans, uint axis) {
    uint turn = 0;
#pragma unroll
    for (uint other = 0; other < 3; ++other) {
        turn += spans[other].t > spans[axis].t || (spans[other].t == spans[axis].t && other < axis);
    }
    return turn;
}

TEXELDB_INLINE bool $GRID_is_high(const texeldb_span_$REAL* spans, uint corner, uint axis) {
    return $GRID_turn(spans, axis) < corner;
}

TEXELDB_INLINE $GRID_blend $GRID_combine(const texeldb_span_$REAL* spans, const $REAL* nodes, bool in_logs) {
    TEXELDB_UNFUSED
    const uint turns[3] = {$GRID_turn(spans, 0), $GRID_turn(spans, 1), $GRID_turn(spans, 2)};
    $REAL sorted[5] = {1, 0, 0, 0, 0};
    $GRID_bounds bounds = $GRID_no_bounds();
#pragma unroll
    for (uint i = 0; i < 4; ++i) {
        sorted[i + 1] = turns[0] == i ? spans[0].t : turns[1] == i ? spans[1].t : turns[2] == i ? spans[2].t : 0;
        $GRID_widen(&bounds, nodes[i], sorted[i] != sorted[i + 1]);
    }
    $REAL terms[4];
    $GRID_blend blend;
    blend.value = 0;
#pragma unroll
    for (uint i = 0; i < 4; ++i) {
        const $REAL weight = sorted[i] - sorted[i + 1];
        terms[i] = $GRID_term(nodes[i], bounds, in_logs);
        blend.value = weight == 0 ? blend.value : fma(weight, terms[i], blend.value);
    }
#pragma unroll
    for (uint axis = 0; axis < 3; ++axis) {
        blend.gradient[axis] = turns[axis] == 0   ? terms[1] - terms[0]
                               : turns[axis] == 1 ? terms[2] - terms[1]
                                                  : terms[3] - terms[2];
    }
    return $GRID_finish(blend, spans, bounds, in_logs, true);
}
