// What every interpolation method of grid $GRID shares.

// Where a point fell: on which curve of a family, if its key is known, and where on each axis.
STRUCT($GRID_cell) {
    bool known;
    texeldb_line_$REAL curve;
    texeldb_span_$REAL spans[$AXES];
};

INLINE bool $GRID_is_inside($GRID_cell cell) {
    bool inside = cell.known;
    UNROLL
    for (u32 axis = 0; axis < $AXES; ++axis) {
        inside = inside AND cell.spans[axis].inside;
    }
    return inside;
}

// A channel at a point. NaN stands for null. Compilers drop the gradient where nobody reads it.
STRUCT($GRID_blend) {
    $REAL value;
    $REAL gradient[$AXES];
};

// Of the nodes that have weight: their range, and one of them to measure logarithms from.
STRUCT($GRID_bounds) {
    $REAL anchor;
    $REAL least;
    $REAL greatest;
};

INLINE $GRID_blend $GRID_flat($REAL value) {
    $GRID_blend blend;
    blend.value = value;
    UNROLL
    for (u32 axis = 0; axis < $AXES; ++axis) {
        blend.gradient[axis] = 0;
    }
    return blend;
}

INLINE $GRID_bounds $GRID_no_bounds(void) {
    const $GRID_bounds bounds = {1, as_$REAL(TEXELDB_INFINITY_$REAL), -as_$REAL(TEXELDB_INFINITY_$REAL)};
    return bounds;
}

INLINE $GRID_bounds $GRID_widen($GRID_bounds bounds, $REAL node, bool has_weight) {
    bounds.anchor = has_weight ? node : bounds.anchor;
    bounds.least = has_weight && node < bounds.least ? node : bounds.least;
    bounds.greatest = has_weight && node > bounds.greatest ? node : bounds.greatest;
    return bounds;
}

INLINE $REAL $GRID_term($REAL node, $GRID_bounds bounds, bool in_logs) {
    return in_logs ? texeldb_log_ratio_$REAL(node, bounds.anchor) : node;
}

// Takes a blend of terms and its derivatives by each fraction to a value and its gradient.
// `bounded` keeps rounding from taking the value beyond its nodes.
INLINE $GRID_blend $GRID_finish($GRID_blend blend, const texeldb_span_$REAL spans[$AXES],
                                        $GRID_bounds bounds, bool in_logs, bool bounded) {
    UNFUSED
    blend.value = in_logs ? texeldb_grow_$REAL(bounds.anchor, blend.value) : blend.value;
    UNROLL
    for (u32 axis = 0; axis < $AXES; ++axis) {
        const $REAL rate = spans[axis].rate;
        const $REAL slope = rate == 0 ? 0 : blend.gradient[axis] * rate * (in_logs ? blend.value : 1);
        blend.gradient[axis] = texeldb_is_nan_$REAL(blend.value) ? blend.value : slope;
        bounded = bounded && spans[axis].t >= 0 && spans[axis].t <= 1;
    }
    blend.value = bounded ? texeldb_clamp_$REAL(blend.value, bounds.least, bounds.greatest) : blend.value;
    return blend;
}
