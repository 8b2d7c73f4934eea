// A cubic spline over several axes, from four B-spline coefficients along each. They are taken a
// plane at a time: the 4 by 4 along the last two axes.

STRUCT($GRID_taps) {
    $REAL weight[4];
    $REAL slope[4];
};

// Summing differences from a nearby coefficient keeps a large offset from swamping the detail.
STRUCT($GRID_sum) {
    $REAL level;
    $GRID_blend above;
};

// The one node fetched is the stored value, which a point on a node must give exactly.
INLINE bool $GRID_is_high(const texeldb_span_$REAL spans[$AXES], u32 corner, u32 axis) {
    return spans[axis].t == 1;
}

INLINE bool $GRID_is_on_node(const texeldb_span_$REAL spans[$AXES]) {
    bool on_node = true;
    UNROLL
    for (u32 axis = 0; axis < $AXES; ++axis) {
        on_node = on_node AND ((spans[axis].t == 0) OR (spans[axis].t == 1));
    }
    return on_node;
}

INLINE $GRID_taps $GRID_taps_at(TEXELDB db, texeldb_span_$REAL span, u32 weights_word) {
    UNFUSED
    $GRID_taps taps;
    UNROLL
    for (u32 tap = 0; tap < 4; ++tap) {
        const u32 texel = weights_word / 4 + (span.low * 4 + tap) * $WORDS;
        const u32x4 first = texeldb_texel(db, texel);
        const u32x4 last = $WORDS == 1 ? first : texeldb_texel(db, texel + 1);
        $REAL terms[4];
        UNROLL
        for (u32 power = 0; power < 4; ++power) {
            terms[power] = as_$REAL($KEY(texeldb_unpack(power < 2 ? first : last, power % (4 / $WORDS), 32 * $WORDS)));
        }
        taps.weight[tap] = fma(span.t, fma(span.t, fma(span.t, terms[3], terms[2]), terms[1]), terms[0]);
        taps.slope[tap] = fma(span.t, fma(span.t, 3 * terms[3], 2 * terms[2]), terms[1]);
    }
    return taps;
}

// Which of its four coefficients an axis has in a plane. The first plane passes through the cell.
INLINE u32 $GRID_tap(u32 plane, u32 number, u32 axis) {
    return ((plane * 16 + number) ^ 0x550u) >> 2 * ($AXES - 1 - axis) & 3u;
}

// Unlike an index, this keeps them in registers.
INLINE $REAL $GRID_one_of(const $REAL four[4], u32 tap) {
    return tap < 2 ? (tap == 0 ? four[0] : four[1]) : (tap == 2 ? four[2] : four[3]);
}

INLINE $REAL $GRID_dot(const $REAL a[4], const $REAL b[4]) {
    UNFUSED
    return fma(a[3], b[3], fma(a[2], b[2], fma(a[1], b[1], a[0] * b[0])));
}

INLINE $GRID_sum $GRID_no_sum(void) {
    $GRID_sum sum;
    sum.level = 0;
    sum.above = $GRID_flat(0);
    return sum;
}

INLINE $GRID_sum $GRID_add_plane($GRID_sum sum, const $GRID_taps taps[$AXES], u32 plane, const $REAL nodes[16]) {
    UNFUSED
    sum.level = plane == 0 ? nodes[5] : sum.level;
    $REAL values[4];
    $REAL slopes[4];
    UNROLL
    for (u32 line = 0; line < 4; ++line) {
        $REAL terms[4];
        UNROLL
        for (u32 tap = 0; tap < 4; ++tap) {
            terms[tap] = nodes[4 * line + tap] - sum.level;
        }
        values[line] = $GRID_dot(taps[$AXES - 1].weight, terms);
        slopes[line] = $GRID_dot(taps[$AXES - 1].slope, terms);
    }
    // The last turn is the value's, which is a derivative along no axis.
    UNROLL
    for (u32 along = 0; along <= $AXES; ++along) {
        $REAL weight = 1;
        UNROLL
        for (u32 axis = 0; axis + 2 < $AXES; ++axis) {
            const u32 tap = $GRID_tap(plane, 0, axis);
            weight *= along == axis ? $GRID_one_of(taps[axis].slope, tap) : $GRID_one_of(taps[axis].weight, tap);
        }
        const $REAL term = along == $AXES - 1   ? $GRID_dot(taps[$AXES - 2].weight, slopes)
                           : along == $AXES - 2 ? $GRID_dot(taps[$AXES - 2].slope, values)
                                                : $GRID_dot(taps[$AXES - 2].weight, values);
        if (along < $AXES) {
            sum.above.gradient[along % $AXES] = fma(weight, term, sum.above.gradient[along % $AXES]);
        } else {
            sum.above.value = fma(weight, term, sum.above.value);
        }
    }
    return sum;
}

// `node` matters only for a point on it.
INLINE $GRID_blend $GRID_combine(const texeldb_span_$REAL spans[$AXES], $GRID_sum sum, $REAL node, bool in_logs) {
    UNFUSED
    const bool on_node = $GRID_is_on_node(spans);
    $GRID_bounds bounds = $GRID_no_bounds();
    bounds.anchor = on_node ? node : bounds.anchor;
    sum.above.value = on_node ? (in_logs ? 0 : node) : sum.level + sum.above.value;
    return $GRID_finish(sum.above, spans, bounds, in_logs, false);
}
