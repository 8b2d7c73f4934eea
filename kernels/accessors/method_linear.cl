// Multilinear interpolation. The last axis is the lowest bit of a corner's number.

TEXELDB_INLINE bool $GRID_is_high(const texeldb_span_$REAL* spans, uint corner, uint axis) {
    return corner >> ($AXES - 1 - axis) & 1;
}

// Where no value is missing, huge or denormal, the same bits take a third of the instructions.
TEXELDB_INLINE $REAL $GRID_lerp($REAL a, $REAL b, $REAL t) {
    return !$TAME ? texeldb_lerp_$REAL(a, b, t) : t == 1 ? b : fma(t, b - a, a);
}

// Interpolates along every axis, the last first, but takes the difference along axis `along`.
TEXELDB_INLINE $REAL $GRID_collapse(const texeldb_span_$REAL* spans, const $REAL* terms, uint along) {
    TEXELDB_UNFUSED
    $REAL tree[2 << $AXES];
#pragma unroll
    for (uint corner = 0; corner < 1 << $AXES; ++corner) {
        tree[(1 << $AXES) + corner] = terms[corner];
    }
#pragma unroll
    for (int axis = $AXES - 1; axis >= 0; --axis) {
#pragma unroll
        for (uint i = 0; i < 1 << ($AXES - 1); ++i) {
            const uint node = (1u << axis) + i;
            if (i < 1u << axis) {
                const $REAL low = tree[2 * node];
                const $REAL high = tree[2 * node + 1];
                tree[node] = (uint)axis == along ? high - low : $GRID_lerp(low, high, spans[axis].t);
            }
        }
    }
    return tree[1];
}

TEXELDB_INLINE $GRID_blend $GRID_combine(const texeldb_span_$REAL* spans, const $REAL* nodes, bool in_logs) {
    $GRID_bounds bounds = $GRID_no_bounds();
#pragma unroll
    for (uint corner = 0; corner < 1 << $AXES; ++corner) {
        bool has_weight = true;
#pragma unroll
        for (uint axis = 0; axis < $AXES; ++axis) {
            has_weight = has_weight && spans[axis].t != ($GRID_is_high(spans, corner, axis) ? 0 : 1);
        }
        $GRID_widen(&bounds, nodes[corner], has_weight);
    }
    $REAL terms[1 << $AXES];
#pragma unroll
    for (uint corner = 0; corner < 1 << $AXES; ++corner) {
        terms[corner] = $GRID_term(nodes[corner], bounds, in_logs);
    }
    $GRID_blend blend;
    blend.value = $GRID_collapse(spans, terms, $AXES);
#pragma unroll
    for (uint axis = 0; axis < $AXES; ++axis) {
        blend.gradient[axis] = $GRID_collapse(spans, terms, axis);
    }
    return $GRID_finish(blend, spans, bounds, in_logs, in_logs);
}
