// The coordinate on axis $AXIS of grid $GRID at which $CHANNEL, monotone along it, has a value.

INLINE $REAL $NAME_within(TEXELDB db, $GRID_cell cell, texeldb_line_$REAL line, u32 low, $REAL t) {
    cell.spans[$AXIS] = texeldb_span_at_$REAL(db, line, low, t);
    return $GRID_sample_cell(db, cell).$CHANNEL.value;
}

INLINE $REAL $NAME_at_knot(TEXELDB db, $GRID_cell cell, texeldb_line_$REAL line, u32 knot) {
    const u32 low = min(knot, texeldb_last_cell_$REAL(line));
    return $NAME_within(db, cell, line, low, knot == low ? 0 : 1);
}

// The fraction of cell `low` at which the channel, whose ends there are a and b, reaches `value`.
INLINE $REAL $NAME_fraction(TEXELDB db, $GRID_cell cell, texeldb_line_$REAL line, u32 low,
                                    $REAL a, $REAL b, $REAL value) {
    UNFUSED
    if ($LINEAR) {
        return $IN_LOGS ? texeldb_divide_$REAL(texeldb_log_ratio_$REAL(value, a), texeldb_log_ratio_$REAL(b, a))
                        : texeldb_divide_$REAL(value - a, b - a);
    }
    $REAL t = 1;
    $REAL step = 1;
    for (u32 halving = 0; halving < ($WORDS == 1 ? 24u : 53u); ++halving) {
        step *= 0.5f;
        const $REAL tried = $NAME_within(db, cell, line, low, t - step);
        t = (a < b ? tried >= value : tried <= value) ? t - step : t;
    }
    return t;
}

// NaN where there is none. Where the channel is flat, the lowest coordinate that has the value.
INLINE $REAL $NAME(TEXELDB db, $GRID_cell cell, texeldb_line_$REAL line, $REAL value) {
    UNFUSED
    cell.spans[$AXIS].inside = true;
    if (!$GRID_is_inside(cell) || texeldb_is_nan_$REAL(value)) {
        return TEXELDB_NAN_$REAL;
    }
    const u32 first = line.knots.begin;
    const u32 last = line.knots.end - 1;
    const $REAL at_first = $NAME_at_knot(db, cell, line, first);
    const $REAL at_last = $NAME_at_knot(db, cell, line, last);
    const $REAL direction = at_last < at_first ? -1 : 1;
    const bool outside = direction * value < direction * at_first || direction * value > direction * at_last;

    u32 reached = last; // The first knot at or past the value, or else the last.
    $REAL at_reached = at_last;
    for (u32 before = first; before < reached;) {
        const u32 middle = before + (reached - before) / 2;
        const $REAL at_middle = $NAME_at_knot(db, cell, line, middle);
        if (direction * at_middle >= direction * value) {
            reached = middle;
            at_reached = at_middle;
        } else {
            before = middle + 1;
        }
    }
    if (at_reached == value || (outside && line.clamps)) {
        return texeldb_knot_$REAL(db, line, reached);
    }
    if (outside && !(line.extrapolates && $LINEAR && last > first)) {
        return TEXELDB_NAN_$REAL;
    }

    const u32 low = max(reached, first + 1) - 1;
    const $REAL a = $NAME_at_knot(db, cell, line, low);
    const $REAL b = reached > first ? at_reached : $NAME_at_knot(db, cell, line, low + 1);
    const $REAL t = $NAME_fraction(db, cell, line, low, a, b, value);
    const $REAL from = texeldb_knot_$REAL(db, line, low);
    const $REAL to = texeldb_knot_$REAL(db, line, low + 1);
    const $REAL x = line.logarithmic ? texeldb_grow_$REAL(from, t * texeldb_log_ratio_$REAL(to, from))
                                     : texeldb_lerp_$REAL(from, to, t);
    if (!texeldb_is_finite_$REAL(t) || !texeldb_is_finite_$REAL(x)) {
        return TEXELDB_NAN_$REAL;
    }
    return outside ? x : texeldb_clamp_$REAL(x, from, to);
}
