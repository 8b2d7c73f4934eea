// Placing a $REAL coordinate on an axis.

// An axis, one curve of a family, or an input curve. Much of it is known at compile time.
STRUCT(texeldb_line_$REAL) {
    texeldb_search_$KEY knots;
    $REAL first;
    $REAL last;
    bool clamps; // With none of these three, a coordinate beyond the ends has no answer.
    bool extrapolates;
    bool wraps;
    $REAL period;     // If it wraps, or is part of a circle of longitudes; otherwise 0.
    bool logarithmic; // Interpolation is in the logarithm.
    bool lower_side_holds;
    bool searched;  // Otherwise the cell is about (x - guess_from) * guess_scale,
    bool guess_log; // or the same for log2(x).
    $REAL guess_from;
    $REAL guess_scale;
    bool even;     // It is computed too, and guesses are close.
    bool computed; // The knots follow exactly from these two parts of the step.
    $REAL step_high;
    $REAL step_low;
    u32 knots_word; // The search's keys, or a copy of them among the nodes.
    u32 knot_stride;
    u32 hinted; // If not 0, a search starts by trying the cells around `hint`.
    u32 hint;
};

// Where a coordinate fell. Without an answer it still names a cell that is safe to read.
STRUCT(texeldb_span_$REAL) {
    bool inside;
    bool nearer_high;
    u32 low;
    u32 high;
    $REAL t; // The fraction of the way from knot `low` to knot `high`.
    $REAL width;
    $REAL rate; // How fast t changes with the coordinate.
    i32 beyond; // -1 before the cell, 1 after it, and otherwise 0.
};

// A cell: the numbers of its two knots, and the knots.
STRUCT(texeldb_cell_ends_$REAL) {
    u32 low;
    u32 high;
    $REAL from;
    $REAL to;
};

INLINE texeldb_line_$REAL texeldb_blank_line_$REAL(void) {
    const texeldb_line_$REAL blank = {
        {0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 0, 0, false, false, false, 0, false, false, false, false,
        0, 0, false, false, 0, 0, 0, 0, 0, 0};
    return blank;
}

INLINE $REAL texeldb_fetch_$REAL(TEXELDB db, u32 word) {
    return as_$REAL(texeldb_fetch_$KEY(db, word));
}

// A knot as a search compares it. Where a value lies beside it, the same fetch serves for both.
INLINE $KEY texeldb_knot_key_$REAL(TEXELDB db, texeldb_line_$REAL line, u32 i) {
    const u32 word = line.knots_word + i * line.knot_stride;
    if ($WORDS == 1 && line.knot_stride != 2) {
        return $KEY(texeldb_word(db, word));
    }
    const u32x2 pair = texeldb_pair(db, word);
    return texeldb_join_$KEY(pair.x, pair.y);
}

INLINE $REAL texeldb_from_key_$REAL($KEY key) {
    return as_$REAL(texeldb_unorder_$KEY(key, TEXELDB_SIGN_$REAL));
}

INLINE $REAL texeldb_knot_$REAL(TEXELDB db, texeldb_line_$REAL line, u32 i) {
    if (STRICT_FLOATS && line.computed) {
        return fma(to_$REAL(i32(i)), line.step_high,
                   fma(to_$REAL(i32(i)), line.step_low, line.first));
    }
    return texeldb_from_key_$REAL(texeldb_knot_key_$REAL(db, line, i));
}

INLINE texeldb_line_$REAL texeldb_hinted_$REAL(texeldb_line_$REAL line, u32 cell) {
    line.hinted = 1;
    line.hint = cell;
    return line;
}

INLINE u32 texeldb_last_cell_$REAL(texeldb_line_$REAL line) {
    return max(line.knots.end, line.knots.begin + 2) - 2;
}

// 1, but 0 on an axis of one point.
INLINE u32 texeldb_cell_length_$REAL(texeldb_line_$REAL line) {
    return u32(line.knots.end - line.knots.begin > 1);
}

INLINE $REAL texeldb_distance_$REAL(texeldb_line_$REAL line, $REAL from, $REAL to) {
    return line.logarithmic ? texeldb_log_ratio_$REAL(to, from) : to - from;
}

// Moves a coordinate by whole periods onto the line, or as near as they bring it.
// fmod is exact, so they cost no accuracy.
INLINE $REAL texeldb_unwind_$REAL(texeldb_line_$REAL line, $REAL x) {
    UNFUSED
    // Either convention of longitudes keeps within a turn of 0, and fill values such as -999 do
    // not.
    const bool repeats = texeldb_is_finite_$REAL(x) && (line.wraps || fabs(x) <= line.period);
    if (line.period == 0 || !repeats || (x >= line.first && x <= line.last)) {
        return x;
    }
    const $REAL start = line.wraps ? line.first : (line.first + line.last - line.period) * 0.5f;
    $REAL moved = fmod(x, line.period) + (start - fmod(start, line.period));
    for (i32 turn = 0; turn < 2; ++turn) {
        moved = moved < start ? moved + line.period : moved;
        moved = moved - line.period >= start ? moved - line.period : moved;
    }
    // Adding a period rounds, which must not lose an end.
    const $REAL slack = line.period * texeldb_two_to($WORDS == 1 ? -23 : -52);
    const $REAL within = texeldb_clamp_$REAL(moved, line.first, line.last);
    return line.wraps || fabs(moved - within) <= slack ? within : moved;
}

INLINE bool texeldb_accepts_$REAL(texeldb_line_$REAL line, $REAL x) {
    const bool reaches = texeldb_is_finite_$REAL(x) && (x > 0 || !line.logarithmic);
    return !texeldb_is_nan_$REAL(x) &&
           (line.clamps || (x >= line.first && x <= line.last) || (line.extrapolates && reaches));
}

INLINE $KEY texeldb_sought_$REAL(texeldb_line_$REAL line, $REAL x) {
    return texeldb_order_$KEY(as_$KEY(x), TEXELDB_SIGN_$REAL) - $KEY(line.lower_side_holds);
}

// The cell that holds x, unless the line is not searched and rounding makes the guess miss.
INLINE u32 texeldb_guess_cell_$REAL(TEXELDB db, texeldb_line_$REAL line, $REAL x) {
    UNFUSED
    u32 cell;
    if (line.searched) {
        const u32 rank = texeldb_rank_$KEY(db, line.knots, texeldb_sought_$REAL(line, x));
        cell = max(rank, line.knots.begin + 1) - 1;
    } else {
        const $REAL within = line.extrapolates ? texeldb_clamp_$REAL(x, line.first, line.last) : x;
        const $REAL guess =
            ((line.guess_log ? log2(within) : within) - line.guess_from) * line.guess_scale;
        cell = u32(i32(line.guess_log ? texeldb_clamp_$REAL(guess, 0, texeldb_two_to(30)) : guess));
    }
    return min(cell, texeldb_last_cell_$REAL(line));
}

// The cell that holds x, on a line where no rounding can make a guess miss by half a cell: one
// comparison with the nearest knot settles it.
INLINE u32 texeldb_even_cell_$REAL(TEXELDB db, texeldb_line_$REAL line, $REAL x) {
    const $REAL within = line.extrapolates ? texeldb_clamp_$REAL(x, line.first, line.last) : x;
    const u32 nearest = u32(i32(fma(within - line.guess_from, line.guess_scale, to_$REAL(0.5f))));
    return min(nearest - u32(within < texeldb_knot_$REAL(db, line, nearest)),
               texeldb_last_cell_$REAL(line));
}

INLINE texeldb_cell_ends_$REAL texeldb_ends_$REAL(TEXELDB db, texeldb_line_$REAL line, u32 low,
                                                  u32 high) {
    const texeldb_cell_ends_$REAL cell = {low, high, texeldb_knot_$REAL(db, line, low),
                                          texeldb_knot_$REAL(db, line, high)};
    return cell;
}

// The cell that a search would find, if it is within a few steps of the hint. Any hint is safe.
// Otherwise its `high` is below its `low`.
INLINE texeldb_cell_ends_$REAL texeldb_walk_$REAL(TEXELDB db, texeldb_line_$REAL line, $REAL x) {
    const $KEY sought = texeldb_sought_$REAL(line, x);
    const u32 last_cell = texeldb_last_cell_$REAL(line);
    const u32 across = texeldb_cell_length_$REAL(line);
    u32 knot = min(max(line.hint, line.knots.begin), last_cell);
    $KEY ahead = texeldb_knot_key_$REAL(db, line, knot);
    $KEY behind = ahead;
    const bool down = (sought < ahead) AND (knot > line.knots.begin);
    bool astray = true;
    for (u32 tries = 0; astray && tries < 5; ++tries) {
        knot = down ? knot - 1 : knot + across;
        behind = ahead;
        ahead = texeldb_knot_key_$REAL(db, line, knot);
        const bool below = (sought < ahead) AND (knot > line.knots.begin);
        const bool above = (sought >= ahead) AND (knot < last_cell + across);
        astray = down ? below : above;
    }
    const u32 low = down ? knot : knot - across;
    const texeldb_cell_ends_$REAL cell = {astray ? 1u : low, astray ? 0u : low + across,
                                          texeldb_from_key_$REAL(down ? ahead : behind),
                                          texeldb_from_key_$REAL(down ? behind : ahead)};
    return cell;
}

// The cell that holds x, and its knots, which confirm it.
INLINE texeldb_cell_ends_$REAL texeldb_find_cell_$REAL(TEXELDB db, texeldb_line_$REAL line,
                                                       $REAL x) {
    if (line.hinted != 0 && line.searched) {
        const texeldb_cell_ends_$REAL reached = texeldb_walk_$REAL(db, line, x);
        if (reached.high >= reached.low) {
            return reached;
        }
    }
    const u32 last_cell = texeldb_last_cell_$REAL(line);
    u32 low =
        line.even ? texeldb_even_cell_$REAL(db, line, x) : texeldb_guess_cell_$REAL(db, line, x);
    texeldb_cell_ends_$REAL cell =
        texeldb_ends_$REAL(db, line, low, low + texeldb_cell_length_$REAL(line));
    while (!line.searched && !line.even &&
           ((x < cell.from && low > 0) || (x >= cell.to && low < last_cell))) {
        low = x < cell.from ? low - 1 : low + 1;
        cell = texeldb_ends_$REAL(db, line, low, low + 1);
    }
    return cell;
}

// Where `asked` lies in a cell, or beyond it at an end of the line.
INLINE texeldb_span_$REAL texeldb_span_in_$REAL(texeldb_line_$REAL line,
                                                texeldb_cell_ends_$REAL cell, $REAL asked) {
    UNFUSED
    const $REAL x = line.clamps ? texeldb_clamp_$REAL(asked, line.first, line.last) : asked;
    const $REAL from = cell.from;
    const $REAL to = cell.to;
    texeldb_span_$REAL span;
    span.inside = true;
    span.low = cell.low;
    span.high = span.low + texeldb_cell_length_$REAL(line);
    span.width = texeldb_distance_$REAL(line, from, to);

    // Short of the next knot, t stays short of 1: that knot's neighbours have no say yet.
    const $REAL almost_one = as_$REAL(as_$KEY(to_$REAL(1)) - 1);
    const $REAL way = texeldb_distance_$REAL(line, from, x);
    const $REAL inverse = 1 / span.width;
    const $REAL t = line.extrapolates
                        ? texeldb_divide_$REAL(way, span.width)
                        : fma(fma(-(way * inverse), span.width, way), inverse, way * inverse);
    span.t = x == to ? 1 : line.extrapolates && x > to ? t : fmin(t, almost_one);
    span.rate = line.clamps && x != asked ? 0 : line.logarithmic ? inverse / x : inverse;
    span.nearer_high = line.logarithmic ? span.t > 0.5f : x - from > to - x;
    span.beyond = i32(x > to) - i32(x < from);
    // A step at an end, or an axis of one point, is a cell without width.
    if ((line.searched || texeldb_cell_length_$REAL(line) == 0) && from == to) {
        span.nearer_high = line.lower_side_holds ? asked > to : asked >= to;
        span.t = span.nearer_high ? 1 : 0;
        span.rate = 0;
    }
    return span;
}

INLINE texeldb_span_$REAL texeldb_locate_$REAL(TEXELDB db, texeldb_line_$REAL line, $REAL given) {
    const $REAL asked = texeldb_unwind_$REAL(line, rounded(given));
    const bool inside = texeldb_accepts_$REAL(line, asked);
    const $REAL x = inside ? asked : line.first;
    // A search takes a coordinate as it is, so one beyond a step at an end stays on its own side.
    const $REAL sought =
        line.clamps && !line.searched ? texeldb_clamp_$REAL(x, line.first, line.last) : x;
    texeldb_span_$REAL span =
        texeldb_span_in_$REAL(line, texeldb_find_cell_$REAL(db, line, sought), x);
    span.inside = inside;
    return span;
}

// The same for a coordinate that has found its place on an input curve.
INLINE texeldb_span_$REAL texeldb_locate_after_$REAL(TEXELDB db, texeldb_span_$REAL before,
                                                     u32 values_word, texeldb_line_$REAL line) {
    UNFUSED
    const $REAL from = texeldb_fetch_$REAL(db, values_word + before.low * $WORDS);
    const $REAL to = texeldb_fetch_$REAL(db, values_word + before.high * $WORDS);
    texeldb_span_$REAL span =
        texeldb_locate_$REAL(db, line, texeldb_lerp_$REAL(from, to, before.t));
    span.inside = span.inside && before.inside;
    span.rate *= (to - from) * before.rate;
    return span;
}

// The span at fraction t of the cell that starts at knot `low`.
INLINE texeldb_span_$REAL texeldb_span_at_$REAL(TEXELDB db, texeldb_line_$REAL line, u32 low,
                                                $REAL t) {
    texeldb_span_$REAL span;
    span.inside = true;
    span.nearer_high = t > 0.5f;
    span.beyond = 0;
    span.low = low;
    span.high = low + texeldb_cell_length_$REAL(line);
    span.t = t;
    span.width = texeldb_distance_$REAL(line, texeldb_knot_$REAL(db, line, low),
                                        texeldb_knot_$REAL(db, line, span.high));
    span.rate = 0;
    return span;
}

// Moves a point onto a node: the nearest (0), the last at or before it (-1) or the first at or after
// it (1). Beyond an end there may be no such node.
INLINE texeldb_span_$REAL texeldb_onto_node_$REAL(texeldb_span_$REAL span, i32 way) {
    span.inside = span.inside && way * span.beyond <= 0;
    span.nearer_high = way == 0 ? span.nearer_high : way < 0 ? span.t >= 1 : span.t > 0;
    span.t = span.nearer_high ? 1 : 0;
    span.rate = 0;
    return span;
}

// Good enough to say which nodes to prefetch. Only its ends are set.
INLINE texeldb_span_$REAL texeldb_rough_span_$REAL(TEXELDB db, texeldb_line_$REAL line, $REAL x) {
    texeldb_span_$REAL span = {false, false, 0, 0, 0, 0, 0, 0};
    if (line.searched) {
        // A scan would wait for the very knots that are to be prefetched.
        span.low = max(texeldb_guide_$KEY(db, line.knots, texeldb_sought_$REAL(line, x), true).x, 1u) - 1;
    } else {
        const $REAL above_first = x > line.first ? x : line.first;
        span.low =
            texeldb_guess_cell_$REAL(db, line, above_first < line.last ? above_first : line.last);
    }
    span.high = span.low + texeldb_cell_length_$REAL(line);
    return span;
}
