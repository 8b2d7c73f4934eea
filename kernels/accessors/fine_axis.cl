// Placing a float64 coordinate on an axis of a float32 grid. The float32 knots lead to the cell or
// its neighbour, and the nodes as they were given settle the cell and the fraction.

typedef struct {
    double origin;
    double period;
    uint listed; // Whether the nodes are at `nodes_word`. Otherwise each is its knot plus the origin.
    uint nodes_word;
} texeldb_fine_nodes;

TEXELDB_INLINE double texeldb_fine_node(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes, uint i) {
    if (nodes.listed) {
        return as_double(texeldb_unorder_ulong(texeldb_fetch_ulong(db, nodes.nodes_word + 2 * i), TEXELDB_SIGN_double));
    }
    return texeldb_knot_float(db, line, i) + nodes.origin;
}

// The line's ends and rules. It has no knots of its own.
TEXELDB_INLINE texeldb_line_double texeldb_fine_line(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes) {
    texeldb_line_double fine = {{0}};
    fine.knots.begin = line.knots.begin;
    fine.knots.end = line.knots.end;
    fine.first = texeldb_fine_node(db, line, nodes, line.knots.begin);
    fine.last = texeldb_fine_node(db, line, nodes, line.knots.end - 1);
    fine.clamps = line.clamps;
    fine.extrapolates = line.extrapolates;
    fine.wraps = line.wraps;
    fine.period = nodes.period;
    fine.logarithmic = line.logarithmic;
    fine.lower_side_holds = line.lower_side_holds;
    fine.searched = line.searched;
    return fine;
}

// The cell that holds x, or the last one on its way there, and its nodes.
TEXELDB_INLINE uint texeldb_fine_cell(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes, double x,
                                      double* from, double* to) {
    const float knot = (float)texeldb_clamp_double(x - nodes.origin, line.first, line.last);
    float from_knot;
    float to_knot;
    uint cell = texeldb_find_cell_float(db, line, knot, &from_knot, &to_knot);
    *from = texeldb_fine_node(db, line, nodes, cell);
    *to = texeldb_fine_node(db, line, nodes, cell + texeldb_cell_length_float(line));
    while (cell > line.knots.begin && (line.lower_side_holds ? x <= *from : x < *from)) {
        *to = *from;
        *from = texeldb_fine_node(db, line, nodes, --cell);
    }
    while (cell < texeldb_last_cell_float(line) && (line.lower_side_holds ? x > *to : x >= *to)) {
        *from = *to;
        *to = texeldb_fine_node(db, line, nodes, ++cell + 1);
    }
    return cell;
}

TEXELDB_INLINE double texeldb_snap_fine(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes, double given) {
    if (!texeldb_can_snap(given)) {
        return given;
    }
    const double x = texeldb_unwind_double(texeldb_fine_line(db, line, nodes), given);
    double from;
    double to;
    texeldb_fine_cell(db, line, nodes, x, &from, &to);
    return texeldb_snapped(given, x, from, to);
}

TEXELDB_INLINE texeldb_span_float texeldb_locate_fine(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes,
                                                      double given) {
    const texeldb_line_double fine = texeldb_fine_line(db, line, nodes);
    const double asked = texeldb_unwind_double(fine, given);
    const bool inside = texeldb_accepts_double(fine, asked);
    const double x = inside ? asked : fine.first;
    double from;
    double to;
    const uint cell = texeldb_fine_cell(db, line, nodes, x, &from, &to);
    const texeldb_span_double exact = texeldb_span_in_double(fine, cell, from, to, x);

    texeldb_span_float span;
    span.inside = inside;
    span.nearer_high = exact.nearer_high;
    span.low = exact.low;
    span.high = exact.high;
    span.t = (float)texeldb_clamp_double(exact.t, -FLT_MAX, exact.t < 1 ? 0x1.fffffep-1 : FLT_MAX);
    span.width = (float)exact.width;
    span.rate = (float)exact.rate;
    return span;
}
