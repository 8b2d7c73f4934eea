// A time in the units of a grid's axis. engine/table/grid/coordinates.cpp is the host's twin, and says
// why each step is there.

// Whole seconds since 1970, and the nanoseconds after them.
TEXELDB_INLINE long2 texeldb_moment(long ticks, long tick_nanoseconds) {
    if (tick_nanoseconds > 1000000000) {
        return (long2)(ticks * (tick_nanoseconds / 1000000000), 0);
    }
    const long per_second = max(1000000000 / tick_nanoseconds, 1l);
    const long borrowed = ticks % per_second < 0;
    return (long2)(ticks / per_second - borrowed, (ticks % per_second + borrowed * per_second) * tick_nanoseconds);
}

TEXELDB_INLINE long texeldb_julian_lag(long seconds) {
    const long century = (4 * ((seconds + 719468l * 86400) / 86400) + 3) / 146097;
    return seconds < -141427l * 86400 ? (century - century / 4 - 2) * 86400 : 0;
}

TEXELDB_INLINE double texeldb_in_units(long2 moment, long epoch, double microseconds_per_unit, bool julian) {
    TEXELDB_UNFUSED
    const double seconds = (double)(moment.x - epoch / 1000000 + (julian ? texeldb_julian_lag(moment.x) : 0));
    const double whole = (double)(moment.y / 1000 - epoch % 1000000);
    const long rest = moment.y % 1000;
    const double x = fma(seconds, 1e6, whole + (double)rest / 1000) / microseconds_per_unit;
    return rest == 0                                                   ? x
           : x == fma(seconds, 1e6, whole) / microseconds_per_unit     ? nextafter(x, DBL_MAX)
           : x == fma(seconds, 1e6, whole + 1) / microseconds_per_unit ? nextafter(x, -DBL_MAX)
                                                                       : x;
}
