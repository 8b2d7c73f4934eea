// The steps that take a coordinate to a grid's axis, where that needs fp64.
// engine/query/coordinate_map.cpp is the host's twin, and says why each is there.

TEXELDB_INLINE double texeldb_listed(__global const ulong* keys, uint place) {
    return as_double(texeldb_unorder_ulong(keys[place], 1ul << 63));
}

TEXELDB_INLINE double texeldb_in_axis_units(long moment, long epoch, double microseconds_per_unit) {
    const long seconds = moment / 1000000 - epoch / 1000000;
    const long rest = moment % 1000000 - epoch % 1000000;
    return fma((double)seconds, 1e6, (double)rest) / microseconds_per_unit;
}

TEXELDB_INLINE double texeldb_snapped(double x, __global const ulong* nodes, uint count) {
    const uint place = texeldb_count_below(nodes, count, texeldb_key_ulong(as_ulong(x)));
    const double above = texeldb_listed(nodes, min(place, count - 1));
    const double below = texeldb_listed(nodes, max(place, 1u) - 1);
    const double nearest = x - below < above - x ? below : above;
    return texeldb_f64_from_float(texeldb_f64_to_float(texeldb_f64_from_double(nearest))).bits ==
                   as_ulong(x)
               ? nearest
               : x;
}

TEXELDB_INLINE double texeldb_wrapped(double x, double knot, double first_knot, double last_knot,
                                      double first, double period) {
    if (!isfinite(x) || (knot >= first_knot && knot <= last_knot)) {
        return x;
    }
    double moved = fmod(x, period) + (first - fmod(first, period));
    for (int turn = 0; turn < 2; ++turn) {
        moved = moved < first ? moved + period : moved;
        moved = moved - period >= first ? moved - period : moved;
    }
    return moved;
}

TEXELDB_INLINE float texeldb_as_knot(double x, double origin) {
    return texeldb_rounded_coordinate(texeldb_f64_from_double(x - origin));
}

TEXELDB_INLINE float texeldb_narrowed(double x, double origin, float first_knot, float last_knot,
                                      __global const ulong* steps, uint count) {
    const float knot = texeldb_as_knot(x, origin);
    const uint place = texeldb_count_below(steps, count, texeldb_key_ulong(as_ulong(x)));
    if (place < count && texeldb_listed(steps, place) == x) {
        return knot;
    }
    if (place < count && texeldb_as_knot(texeldb_listed(steps, place), origin) == knot &&
        knot != first_knot) {
        return nextafter(knot, -FLT_MAX);
    }
    if (place > 0 && texeldb_as_knot(texeldb_listed(steps, place - 1), origin) == knot &&
        knot != last_knot) {
        return nextafter(knot, FLT_MAX);
    }
    return knot;
}
