// Any method on each axis. The nodes along one axis are folded into one value, those values along the
// next, and so on. A value carries its gradient, so each rule is a sum of blends.

// An axis, as a point sees it. engine/table/grid/stencils.hpp describes a stencil.
STRUCT($GRID_course) {
    texeldb_span_$REAL span;
    u32 axis;
    u32 taps;      // One node, or a B-spline with a degree of one less,
    bool is_local; // or else pchip with four, and Akima's with six,
    bool modified; // which may be makima.
    u32 stencils_word;
    u32 node_stride;
    u32 coefficient_stride;
};

// A fitted channel is folded from its coefficients, and any other from its nodes. Whoever includes this
// file defines $GRID_value to read a node, so `nodes_word` and `node_stride` may count codes instead.
STRUCT($GRID_channel) {
    u32 column;
    u32 nodes_word;
    u32 coefficients_word;
    bool is_fitted;
    bool in_logs;
};

// The last six values to arrive along an axis.
STRUCT($GRID_window) {
    $GRID_blend at[6];
};

INLINE u32 $GRID_stencil($GRID_course course) { return course.stencils_word + course.span.low * (6u + 10u * $WORDS); }

INLINE u32 $GRID_knot(TEXELDB db, $GRID_course course, u32 turn) {
    if (course.taps == 1) {
        return course.span.nearer_high ? course.span.high : course.span.low;
    }
    return texeldb_word(db, $GRID_stencil(course) + 6 - course.taps + turn);
}

INLINE $REAL $GRID_place(TEXELDB db, $GRID_course course, u32 number) {
    return texeldb_fetch_$REAL(db, $GRID_stencil(course) + 6 + number * $WORDS);
}

// a * x + b * y.
INLINE $GRID_blend $GRID_sum_of($GRID_blend a, $REAL x, $GRID_blend b, $REAL y) {
    UNFUSED
    a.value = fma(a.value, x, b.value * y);
    UNROLL
    for (u32 axis = 0; axis < $AXES; ++axis) {
        a.gradient[axis] = fma(a.gradient[axis], x, b.gradient[axis] * y);
    }
    return a;
}

INLINE $GRID_blend $GRID_between($GRID_blend a, $GRID_blend b, $REAL t) {
    a.value = texeldb_lerp_$REAL(a.value, b.value, t);
    UNROLL
    for (u32 axis = 0; axis < $AXES; ++axis) {
        a.gradient[axis] = texeldb_lerp_$REAL(a.gradient[axis], b.gradient[axis], t);
    }
    return a;
}

INLINE $GRID_blend $GRID_secant($GRID_blend low, $GRID_blend high, $REAL width) {
    const $GRID_blend rise = $GRID_sum_of(high, 1, low, -1);
    return $GRID_sum_of(rise, 1 / width, $GRID_flat(0), 0);
}

INLINE $GRID_blend $GRID_with_slope($GRID_blend blend, $GRID_course course, $REAL slope) {
    UNROLL
    for (u32 axis = 0; axis < $AXES; ++axis) {
        blend.gradient[axis] = axis == course.axis ? slope : blend.gradient[axis];
    }
    return blend;
}

// De Boor's recurrence. An axis too short for the degree lacks its first taps.
INLINE $GRID_blend $GRID_b_spline(TEXELDB db, $GRID_course course, $GRID_window window) {
    UNFUSED
    $REAL degree = 0;
    $REAL slope = 0;
    UNROLL
    for (u32 step = 0; step < 5; ++step) {
        const u32 level = 4 - step;
        if (level + 1 < course.taps && texeldb_word(db, $GRID_stencil(course) + step) != 0xFFFFFFFFu) {
            degree += 1;
            slope = degree * (window.at[5].value - window.at[4].value) / ($GRID_place(db, course, 5u) - $GRID_place(db, course, 4u));
            UNROLL
            for (u32 tap = 5; tap > 0; --tap) {
                if (tap > step) {
                    const $REAL low = $GRID_place(db, course, tap - 1);
                    const $REAL share = texeldb_divide_$REAL(course.span.t - low, $GRID_place(db, course, tap + level) - low);
                    window.at[tap] = $GRID_between(window.at[tap - 1], window.at[tap], share);
                }
            }
        }
    }
    return $GRID_with_slope(window.at[5], course, slope);
}

INLINE bool $GRID_run_alike($REAL a, $REAL b) { return (a > 0 && b > 0) || (a < 0 && b < 0); }

// pchip's slope at the end of a cell, from its secant and those of its neighbours on that side and on
// the other. Widths are in cells. engine/table/grid/slopes.cpp has the same rules.
INLINE $GRID_blend $GRID_pchip_slope($GRID_blend own, $GRID_blend beside, $REAL beside_width, $GRID_blend beyond,
                                     $REAL beyond_width) {
    UNFUSED
    if (texeldb_is_finite_$REAL(beside.value)) {
        if (!$GRID_run_alike(own.value, beside.value)) {
            return $GRID_flat(0);
        }
        const $REAL own_weight = (2 * beside_width + 1) / (3 * beside_width + 3);
        const $REAL mean = fma(own_weight, beside.value, (1 - own_weight) * own.value);
        const $REAL by_own = beside.value / mean;
        const $REAL by_beside = own.value / mean;
        return $GRID_sum_of(own, own_weight * by_own * by_own, beside, (1 - own_weight) * by_beside * by_beside);
    }
    if (!texeldb_is_finite_$REAL(beyond.value)) {
        return own;
    }
    const $GRID_blend slope = $GRID_between(own, beyond, -1 / (1 + beyond_width));
    if (!$GRID_run_alike(slope.value, own.value)) {
        return $GRID_flat(0);
    }
    if (fabs(slope.value) > 3 * fabs(own.value)) {
        return $GRID_sum_of(own, 3, own, 0);
    }
    return slope;
}

INLINE $GRID_blend $GRID_bend($GRID_blend a, $GRID_blend b, bool modified) {
    const $REAL turn = to_$REAL(a.value < b.value ? -1.0f : 1.0f);
    const $REAL lean = to_$REAL(!modified ? 0.0f : a.value + b.value < 0 ? -0.5f : 0.5f);
    return $GRID_sum_of(a, lean + turn, b, lean - turn);
}

// Akima's slope at a knot, from the two secants on each side. `noise` is what rounding may bend them by.
INLINE $GRID_blend $GRID_akima_slope($GRID_blend a, $GRID_blend b, $GRID_blend c, $GRID_blend d, bool modified,
                                     $REAL noise) {
    UNFUSED
    const $GRID_blend before = $GRID_bend(a, b, modified);
    const $GRID_blend after = $GRID_bend(c, d, modified);
    const $REAL bends = before.value + after.value;
    const $REAL turn = c.value - b.value;
    if (bends <= fma(fabs(turn), to_$REAL(texeldb_two_to(-30)), noise)) {
        return $GRID_between(b, c, 0.5f);
    }
    const $REAL share = before.value / bends;
    $GRID_blend shift = $GRID_sum_of(before, (1 - share) * (turn / bends), after, -share * (turn / bends));
    shift.value = 0; // The share's own change, which only the gradient has.
    return $GRID_sum_of($GRID_between(b, c, share), 1, shift, 1);
}

// The slopes at the ends of the cell, as the first two of a window. A missing value ends a line, and
// the secants then go on changing as the last two did.
INLINE $GRID_window $GRID_akima_slopes($GRID_window secants, bool modified, $REAL size) {
    const bool has_before = texeldb_is_finite_$REAL(secants.at[1].value);
    const bool has_after = texeldb_is_finite_$REAL(secants.at[3].value);
    if (!has_before && !has_after) {
        secants.at[3] = secants.at[2];
    }
    if (!has_before) {
        secants.at[1] = $GRID_sum_of(secants.at[2], 2, secants.at[3], -1);
    }
    if (!has_after) {
        secants.at[3] = $GRID_sum_of(secants.at[2], 2, secants.at[1], -1);
    }
    if (!has_before || !texeldb_is_finite_$REAL(secants.at[0].value)) {
        secants.at[0] = $GRID_sum_of(secants.at[1], 2, secants.at[2], -1);
    }
    if (!has_after || !texeldb_is_finite_$REAL(secants.at[4].value)) {
        secants.at[4] = $GRID_sum_of(secants.at[3], 2, secants.at[2], -1);
    }
    const $REAL noise = size * texeldb_two_to($WORDS == 1 ? -21 : -50);
    const $GRID_blend low = $GRID_akima_slope(secants.at[0], secants.at[1], secants.at[2], secants.at[3], modified, noise);
    secants.at[1] = $GRID_akima_slope(secants.at[1], secants.at[2], secants.at[3], secants.at[4], modified, noise);
    secants.at[0] = low;
    return secants;
}

// The cell's ends are the third and fourth of the window.
INLINE $GRID_blend $GRID_local_cubic(TEXELDB db, $GRID_course course, $GRID_window window) {
    UNFUSED
    const $GRID_blend low = window.at[2];
    const $GRID_blend high = window.at[3];
    $GRID_window slopes = window;
    $REAL widths[5];
    UNROLL
    for (u32 cell = 0; cell < 5; ++cell) {
        widths[cell] = $GRID_place(db, course, cell + 3) - $GRID_place(db, course, cell + 2);
        slopes.at[cell] = $GRID_secant(window.at[cell], window.at[cell + 1], widths[cell]);
    }
    const $GRID_blend rise = slopes.at[2];
    if (course.taps == 4) {
        slopes.at[0] = $GRID_pchip_slope(rise, slopes.at[1], widths[1], slopes.at[3], widths[3]);
        slopes.at[1] = $GRID_pchip_slope(rise, slopes.at[3], widths[3], slopes.at[1], widths[1]);
    } else {
        slopes = $GRID_akima_slopes(slopes, course.modified, fabs(low.value) + fabs(high.value));
    }
    const $REAL t = course.span.t;
    const $REAL u = 1 - t;
    const $GRID_blend early = $GRID_sum_of(slopes.at[0], 1, rise, -1);
    const $GRID_blend late = $GRID_sum_of(slopes.at[1], 1, rise, -1);
    $GRID_blend blend = $GRID_between(low, high, t);
    if (t != 0 && t != 1) {
        blend = $GRID_sum_of(blend, 1, $GRID_sum_of(early, u, late, -t), t * u);
    }
    if (course.taps == 4 && t > 0 && t < 1) {
        blend.value = texeldb_clamp_$REAL(blend.value, rise.value < 0 ? high.value : low.value, rise.value < 0 ? low.value : high.value);
    }
    return $GRID_with_slope(blend, course, fma(early.value, u * (u - 2 * t), fma(late.value, t * (t - 2 * u), rise.value)));
}

INLINE $GRID_window $GRID_shifted($GRID_window window, $GRID_blend last) {
    UNROLL
    for (u32 tap = 0; tap < 5; ++tap) {
        window.at[tap] = window.at[tap + 1];
    }
    window.at[5] = last;
    return window;
}

INLINE $GRID_blend $GRID_fold(TEXELDB db, $GRID_course course, $GRID_window window) {
    if (!course.is_local) {
        return $GRID_b_spline(db, course, window);
    }
    if (course.taps == 4) {
        window = $GRID_shifted(window, $GRID_flat(TEXELDB_NAN_$REAL));
    }
    return $GRID_local_cubic(db, course, window);
}

// Counts through the taps as an odometer does: an axis that has all of its own hands one value on.
INLINE $GRID_blend $GRID_fold_all(TEXELDB db, const $GRID_course courses[$AXES], $GRID_channel channel,
                                  $GRID_bounds bounds) {
    $GRID_window windows[$AXES];
    u32 turns[$AXES];
    u32 count = 1;
    $GRID_blend blend = $GRID_flat(0);
    UNROLL
    for (u32 level = 0; level < $AXES; ++level) {
        UNROLL
        for (u32 tap = 0; tap < 6; ++tap) {
            windows[level].at[tap] = blend;
        }
        turns[level] = 0;
        count *= courses[level].taps;
    }
    for (; count > 0; --count) {
        u32 word = channel.is_fitted ? channel.coefficients_word : channel.nodes_word;
        bool exists = true;
        UNROLL
        for (u32 level = 0; level < $AXES; ++level) {
            const u32 knot = $GRID_knot(db, courses[level], turns[level]);
            exists = exists AND (knot != 0xFFFFFFFFu);
            const u32 stride = channel.is_fitted ? courses[level].coefficient_stride : courses[level].node_stride;
            word += knot == 0xFFFFFFFFu ? 0u : knot * stride;
        }
        const $REAL term = channel.is_fitted ? texeldb_fetch_$REAL(db, word)
                                             : $GRID_term($GRID_value(db, word, channel.column), bounds, channel.in_logs);
        blend = $GRID_flat(exists ? term : TEXELDB_NAN_$REAL);
        bool carries = true;
        UNROLL
        for (u32 level = 0; level < $AXES; ++level) {
            if (carries) {
                windows[level] = $GRID_shifted(windows[level], blend);
                turns[level] = (turns[level] + 1) % courses[level].taps;
                carries = turns[level] == 0;
            }
            if (carries) {
                blend = $GRID_fold(db, courses[level], windows[level]);
            }
        }
    }
    return blend;
}

// `courses` are in the order of folding.
INLINE $GRID_blend $GRID_combine(TEXELDB db, const texeldb_span_$REAL spans[$AXES], const $GRID_course courses[$AXES],
                                 $GRID_channel channel) {
    u32 word = channel.nodes_word;
    bool on_node = true;
    UNROLL
    for (u32 level = 0; level < $AXES; ++level) {
        const texeldb_span_$REAL span = courses[level].span;
        on_node = on_node AND ((span.t == 0) OR (span.t == 1));
        word += (span.t == 1 ? span.high : span.low) * courses[level].node_stride;
    }
    const $REAL node = $GRID_value(db, word, channel.column);
    $GRID_bounds bounds = $GRID_no_bounds();
    bounds.anchor = on_node || !channel.is_fitted ? node : bounds.anchor;
    $GRID_blend blend = $GRID_fold_all(db, courses, channel, bounds);
    blend.value = on_node ? (channel.in_logs ? 0 : node) : blend.value;
    return $GRID_finish(blend, spans, bounds, channel.in_logs, false);
}
