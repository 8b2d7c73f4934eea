// Moving a float64 coordinate onto the node that rounds to the same float32.

#define TEXELDB_GREATEST_FLOAT as_float(0x7F7FFFFFu)

// `x` is `given` moved by whole periods, and lies in or beyond the cell between the two nodes.
INLINE double texeldb_snapped(double given, double x, texeldb_cell_ends_double cell) {
    const double nearer = x - cell.from < cell.to - x ? cell.from : cell.to;
    return to_float(nearer - (x - given)) == to_float(given) ? nearer : x;
}

INLINE bool texeldb_can_snap(double given) {
    return texeldb_is_finite_double(given) && fabs(given) <= TEXELDB_GREATEST_FLOAT;
}

INLINE double texeldb_snap_double(TEXELDB db, texeldb_line_double line, double given) {
    if (!texeldb_can_snap(given)) {
        return given;
    }
    const double x = texeldb_unwind_double(line, given);
    return texeldb_snapped(given, x, texeldb_find_cell_double(db, line, texeldb_clamp_double(x, line.first, line.last)));
}
