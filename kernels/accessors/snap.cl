// Moving a float64 coordinate onto the node that rounds to the same float32.

// `x` is `given` moved by whole periods, and lies in or beyond the cell between the two nodes.
TEXELDB_INLINE double texeldb_snapped(double given, double x, double from, double to) {
    const double nearer = x - from < to - x ? from : to;
    return (float)(nearer - (x - given)) == (float)given ? nearer : x;
}

TEXELDB_INLINE bool texeldb_can_snap(double given) {
    return texeldb_is_finite_double(given) && fabs(given) <= FLT_MAX;
}

TEXELDB_INLINE double texeldb_snap_double(TEXELDB db, texeldb_line_double line, double given) {
    if (!texeldb_can_snap(given)) {
        return given;
    }
    const double x = texeldb_unwind_double(line, given);
    double from;
    double to;
    texeldb_find_cell_double(db, line, texeldb_clamp_double(x, line.first, line.last), &from, &to);
    return texeldb_snapped(given, x, from, to);
}
