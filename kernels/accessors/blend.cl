// What every interpolation method of grid $GRID shares.

// A channel at a point. NaN stands for null. Compilers drop the gradient where nobody reads it.
typedef struct {
    $REAL value;
    $REAL gradient[$AXES];
} $GRID_blend;

// Of the nodes that have weight: their range, and one of them to measure logarithms from.
typedef struct {
    $REAL anchor;
    $REAL least;
    $REAL greatest;
} $GRID_bounds;

TEXELDB_INLINE $GRID_bounds $GRID_no_bounds(void) {
    const $GRID_bounds bounds = {1, as_$REAL(TEXELDB_INFINITY_$REAL), -as_$REAL(TEXELDB_INFINITY_$REAL)};
    return bounds;
}

TEXELDB_INLINE void $GRID_widen($GRID_bounds* bounds, $REAL node, bool has_weight) {
    bounds->anchor = has_weight ? node : bounds->anchor;
    bounds->least = has_weight && node < bounds->least ? node : bounds->least;
    bounds->greatest = has_weight && node > bounds->greatest ? node : bounds->greatest;
}

TEXELDB_INLINE $REAL $GRID_term($REAL node, $GRID_bounds bounds, bool in_logs) {
    return in_logs ? texeldb_log_ratio_$REAL(node, bounds.anchor) : node;
}

// Takes a blend of terms and its derivatives by each fraction to a value and its gradient.
// `bounded` keeps rounding from taking the value beyond its nodes.
TEXELDB_INLINE $GRID_blend $GRID_finish($GRID_blend blend, const texeldb_span_$REAL* spans,
                                        $GRID_bounds bounds, bool in_logs, bool bounded) {
    TEXELDB_UNFUSED
    blend.value = in_logs ? texeldb_grow_$REAL(bounds.anchor, blend.value) : blend.value;
#pragma unroll
    for (uint axis = 0; axis < $AXES; ++axis) {
        const $REAL rate = spans[axis].rate;
        const $REAL slope = rate == 0 ? 0 : blend.gradient[axis] * rate * (in_logs ? blend.value : 1);
        blend.gradient[axis] = texeldb_is_nan_$REAL(blend.value) ? blend.value : slope;
        bounded = bounded && spans[axis].t >= 0 && spans[axis].t <= 1;
    }
    blend.value = bounded ? texeldb_clamp_$REAL(blend.value, bounds.least, bounds.greatest) : blend.value;
    return blend;
}
