// Multilinear interpolation. The last axis is the lowest bit of a corner's number.

INLINE bool $GRID_is_high(const texeldb_span_$REAL spans[$AXES], u32 corner, u32 axis) {
    return (corner >> ($AXES - 1 - axis) & 1u) != 0;
}

INLINE $REAL $GRID_lerp($REAL a, $REAL b, $REAL t, bool careful) {
    return careful ? texeldb_lerp_$REAL(a, b, t) : ON_CPU == 0 && t == 1 ? b : fma(t, b - a, a);
}

// Interpolates along every axis, the last first, but takes the difference along axis `along`.
INLINE $REAL $GRID_fold(const texeldb_span_$REAL spans[$AXES], const $REAL terms[1 << $AXES], u32 along, bool careful) {
    UNFUSED
    $REAL tree[2 << $AXES];
    UNROLL
    for (u32 corner = 0; corner < 1u << $AXES; ++corner) {
        tree[(1 << $AXES) + corner] = terms[corner];
    }
    UNROLL
    for (i32 axis = $AXES - 1; axis >= 0; --axis) {
        UNROLL
        for (u32 i = 0; i < 1u << ($AXES - 1); ++i) {
            const u32 node = (1u << axis) + i;
            if (i < 1u << axis) {
                const $REAL low = tree[2 * node];
                const $REAL high = tree[2 * node + 1];
                tree[node] = u32(axis) == along ? high - low : $GRID_lerp(low, high, spans[axis].t, careful);
            }
        }
    }
    return tree[1];
}

// The quick way takes a third of the instructions. It differs only beside values that are missing,
// huge, denormal or -0, and then its result is not a normal number.
INLINE $REAL $GRID_collapse(const texeldb_span_$REAL spans[$AXES], const $REAL terms[1 << $AXES], u32 along) {
    if (STRICT_FLOATS && $AXES > 1) {
        const $REAL quick = $GRID_fold(spans, terms, along, false);
        bool is_right = texeldb_is_normal_$REAL(quick);
#if ON_CPU
        // There, one branch for the ends of the axes is cheaper than a choice in every blend.
        UNROLL
        for (u32 axis = 0; axis < $AXES; ++axis) {
            is_right = is_right AND (spans[axis].t != 1);
        }
        is_right = __builtin_expect(is_right, 1);
#endif
        if (is_right) {
            return quick;
        }
    }
    return $GRID_fold(spans, terms, along, true);
}

INLINE $GRID_blend $GRID_combine(const texeldb_span_$REAL spans[$AXES], const $REAL nodes[1 << $AXES], bool in_logs) {
    $GRID_bounds bounds = $GRID_no_bounds();
    UNROLL
    for (u32 corner = 0; corner < 1u << $AXES; ++corner) {
        bool has_weight = true;
        UNROLL
        for (u32 axis = 0; axis < $AXES; ++axis) {
            has_weight = has_weight && spans[axis].t != ($GRID_is_high(spans, corner, axis) ? 0 : 1);
        }
        bounds = $GRID_widen(bounds, nodes[corner], has_weight);
    }
    $REAL terms[1 << $AXES];
    UNROLL
    for (u32 corner = 0; corner < 1u << $AXES; ++corner) {
        terms[corner] = $GRID_term(nodes[corner], bounds, in_logs);
    }
    $GRID_blend blend;
    blend.value = $GRID_collapse(spans, terms, $AXES);
    UNROLL
    for (u32 axis = 0; axis < $AXES; ++axis) {
        blend.gradient[axis] = $GRID_collapse(spans, terms, axis);
    }
    return $GRID_finish(blend, spans, bounds, in_logs, in_logs);
}
