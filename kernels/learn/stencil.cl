// The nodes that a point on a grid draws on, and their weights, for grids that are the caller's own
// arrays. Both kernels/learn/passes.cl and the host include this, after defining `Real`, an `Index`
// that can count the values, and `taps`, which is one of these.

enum Taps { nearest_node, two_nodes, tetrahedron, values_and_slopes };
enum Beyond { no_answer, clamped, continued };

// An axis's nodes, in ascending order whichever way they are stored.
STRUCT(Line) {
    const Real* nodes;
    u32 count;
    bool descends;
};

INLINE u32 node_of(Line line, u32 knot) { return line.descends ? line.count - 1 - knot : knot; }
INLINE Real knot_of(Line line, u32 knot) { return line.nodes[node_of(line, knot)]; }

// The last cell that starts at or below x. It stays on the axis whatever the nodes hold.
INLINE u32 cell_of(Line line, Real x, Real low, Real high) {
    const u32 last = line.count - 2;
    const Real guess = (x - low) / (high - low) * Real(last + 1);
    u32 cell = guess > 0 ? (guess < Real(last) ? u32(guess) : last) : 0;
    if (knot_of(line, cell) <= x && (cell == last || x < knot_of(line, cell + 1))) {
        return cell;
    }
    cell = 0;
    for (u32 left = last + 1; left > 1; left -= left / 2) {
        cell += knot_of(line, cell + left / 2) <= x ? left / 2 : 0;
    }
    return cell;
}

// Where a coordinate lies. `powers` are 1, t, t^2 and t^3 of the fraction t, or their derivatives.
STRUCT(Place) {
    u32 lower;
    u32 upper;
    Real fraction;
    Real width;
    Real powers[4];
    bool found;
};

INLINE Place place_on(const Real* nodes, u32 count, Real x, u32 beyond, u32 order) {
    const Line line = {nodes, count, nodes[count - 1] < nodes[0]};
    const Real low = knot_of(line, 0);
    const Real high = knot_of(line, count - 1);
    const Real inside = x < low ? low : x > high ? high : x;
    const u32 cell = count > 1 ? cell_of(line, inside, low, high) : 0;
    const u32 next = count > 1 ? cell + 1 : 0;
    const Real width = count > 1 ? knot_of(line, next) - knot_of(line, cell) : 1;
    const Real t =
        count > 1 ? ((beyond == continued ? x : inside) - knot_of(line, cell)) / width : 0;

    const bool is_flat = count == 1 || (beyond == clamped && inside != x);
    const Real rate = is_flat ? 0 : 1 / width;
    Place place = {node_of(line, cell),
                   node_of(line, next),
                   t,
                   width,
                   {1, t, t * t, t * t * t},
                   beyond == no_answer ? inside == x
                   : beyond == clamped ? x == x
                                       : x - x == 0};
    for (u32 turn = 0; turn < order; ++turn) {
        place.powers[3] = 3 * place.powers[2] * rate;
        place.powers[2] = 2 * place.powers[1] * rate;
        place.powers[1] = place.powers[0] * rate;
        place.powers[0] = 0;
    }
    return place;
}

STRUCT(Tap) {
    Index node; // Last axis varying fastest.
    Real weight;
};

INLINE u32 taps_per_axis() { return taps == nearest_node ? 1 : taps == values_and_slopes ? 4 : 2; }

INLINE u32 tap_count(u32 rank) {
    return taps == tetrahedron ? 4 : 1u << (taps_per_axis() / 2 * rank);
}

// With slopes, an axis has two entries for each node: its value, and then its slope.
INLINE Tap tap_on(Place place, u32 number) {
    const Real* const p = place.powers;
    if (taps == nearest_node) {
        return Tap{place.fraction > Real(0.5) ? place.upper : place.lower, p[0]};
    }
    if (taps == values_and_slopes) {
        const Real rise = 3 * p[2] - 2 * p[3];
        const Real slope = (number < 2 ? p[1] - 2 * p[2] + p[3] : p[3] - p[2]) * place.width;
        return Tap{2 * Index(number < 2 ? place.lower : place.upper) + number % 2,
                   number % 2 == 1 ? slope
                   : number < 2    ? p[0] - rise
                                   : rise};
    }
    return Tap{number == 0 ? place.lower : place.upper, number == 0 ? p[0] - p[1] : p[1]};
}

// Corner n has gone up along the n axes with the greatest fractions. Ties go to the earlier axis.
INLINE Tap corner_of_tetrahedron(const Place* places, const u32* counts, u32 number) {
    Tap tap = {0,
               number == 0 ? places[0].powers[0] * places[1].powers[0] * places[2].powers[0] : 0};
    UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
        u32 turn = 0;
        Real share = places[axis].powers[1];
        UNROLL
        for (u32 other = 0; other < 3; ++other) {
            const Real lead = places[other].fraction - places[axis].fraction;
            turn += lead > 0 || (lead == 0 && other < axis) ? 1 : 0;
            share *= other == axis ? 1 : places[other].powers[0];
        }
        tap.node =
            tap.node * counts[axis] + (turn < number ? places[axis].upper : places[axis].lower);
        tap.weight += turn + 1 == number ? share : turn == number ? -share : 0;
    }
    return tap;
}

INLINE Tap tap_of(const Place* places, const u32* counts, u32 rank, u32 number) {
    if (taps == tetrahedron) {
        return corner_of_tetrahedron(places, counts, number);
    }
    Tap tap = {0, 1};
    UNROLL
    for (u32 axis = 0; axis < rank; ++axis) {
        const u32 own = (number >> (taps_per_axis() / 2 * (rank - 1 - axis))) % taps_per_axis();
        const Tap along = tap_on(places[axis], own);
        tap.node =
            tap.node * (taps == values_and_slopes ? 2 * counts[axis] : counts[axis]) + along.node;
        tap.weight *= along.weight;
    }
    return tap;
}

// `edges` and `orders` have four bits for each axis. False if the point has no answer.
INLINE bool locate(const Real* const* axes, const u32* counts, u32 rank, u32 edges, u32 orders,
                   const Real* point, Place* places) {
    bool found = true;
    UNROLL
    for (u32 axis = 0; axis < rank; ++axis) {
        places[axis] = place_on(axes[axis], counts[axis], point[axis], edges >> 4 * axis & 15,
                                orders >> 4 * axis & 15);
        found = found && places[axis].found;
    }
    return found;
}

// A node without weight does not count, even if its value is missing.
INLINE Real weighted(Real weight, Real value) { return weight == 0 ? 0 : weight * value; }

// A point on a node has an answer even if the cell beyond is missing, and then has no slope.
INLINE Real along_slope(Real amount, Real slope) {
    return slope == slope ? weighted(amount, slope) : 0;
}

// Whether nodes i and i + 1 are finite, and go the way of the whole axis.
INLINE bool is_in_order(const Real* nodes, u32 count, u32 i) {
    const Real rise = nodes[i + 1] - nodes[i];
    return rise - rise == 0 && (nodes[count - 1] < nodes[0] ? rise < 0 : rise > 0);
}
