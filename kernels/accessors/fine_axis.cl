// Placing a float64 coordinate on an axis of a float32 grid. The float32 knots lead to the cell or
// its neighbour, and the nodes as they were given settle the cell and the fraction.

STRUCT(texeldb_fine_nodes) {
    double origin;
    double period;
    u32 nodes_word; // If 0, each node is its knot plus the origin.
};

INLINE double texeldb_fine_node(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes, u32 i) {
    if (nodes.nodes_word != 0) {
        return as_double(texeldb_unorder_u64(texeldb_fetch_u64(db, nodes.nodes_word + 2 * i), TEXELDB_SIGN_double));
    }
    return texeldb_knot_float(db, line, i) + nodes.origin;
}

// The line's ends and rules. It has no knots of its own.
INLINE texeldb_line_double texeldb_fine_line(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes) {
    texeldb_line_double fine = texeldb_blank_line_double();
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
INLINE texeldb_cell_ends_double texeldb_fine_cell(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes,
                                                  double x) {
    const float knot = to_float(texeldb_clamp_double(x - nodes.origin, line.first, line.last));
    u32 low = texeldb_find_cell_float(db, line, knot).low;
    double from = texeldb_fine_node(db, line, nodes, low);
    double to = texeldb_fine_node(db, line, nodes, low + texeldb_cell_length_float(line));
    while (low > line.knots.begin && (line.lower_side_holds ? x <= from : x < from)) {
        to = from;
        from = texeldb_fine_node(db, line, nodes, --low);
    }
    while (low < texeldb_last_cell_float(line) && (line.lower_side_holds ? x > to : x >= to)) {
        from = to;
        to = texeldb_fine_node(db, line, nodes, ++low + 1);
    }
    const texeldb_cell_ends_double cell = {low, low + texeldb_cell_length_float(line), from, to};
    return cell;
}

INLINE double texeldb_snap_fine(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes, double given) {
    if (!texeldb_can_snap(given)) {
        return given;
    }
    const double x = texeldb_unwind_double(texeldb_fine_line(db, line, nodes), given);
    return texeldb_snapped(given, x, texeldb_fine_cell(db, line, nodes, x));
}

INLINE texeldb_span_float texeldb_locate_fine(TEXELDB db, texeldb_line_float line, texeldb_fine_nodes nodes,
                                                      double given) {
    const texeldb_line_double fine = texeldb_fine_line(db, line, nodes);
    const double asked = texeldb_unwind_double(fine, given);
    const bool inside = texeldb_accepts_double(fine, asked);
    const double x = inside ? asked : fine.first;
    const texeldb_span_double exact = texeldb_span_in_double(fine, texeldb_fine_cell(db, line, nodes, x), x);

    texeldb_span_float span;
    span.inside = inside;
    span.nearer_high = exact.nearer_high;
    span.beyond = exact.beyond;
    span.low = exact.low;
    span.high = exact.high;
    const float greatest = exact.t < 1 ? 1 - texeldb_two_to(-24) : TEXELDB_GREATEST_FLOAT;
    span.t = to_float(texeldb_clamp_double(exact.t, -TEXELDB_GREATEST_FLOAT, greatest));
    span.width = to_float(exact.width);
    span.rate = to_float(exact.rate);
    return span;
}
