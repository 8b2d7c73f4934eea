// A time in the units of a grid's axis. engine/table/grid/coordinates.cpp is the host's twin, and says
// why each step is there.

// Whole seconds since 1970, and the nanoseconds after them.
STRUCT(texeldb_instant) {
    i64 seconds;
    i64 nanoseconds;
};

INLINE texeldb_instant texeldb_moment(i64 ticks, i64 tick_nanoseconds) {
    if (tick_nanoseconds > 1000000000) {
        const texeldb_instant whole = {ticks * (tick_nanoseconds / 1000000000), 0};
        return whole;
    }
    const i64 per_second = max(1000000000 / tick_nanoseconds, i64(1));
    const i64 borrowed = ticks % per_second < 0;
    const texeldb_instant moment = {ticks / per_second - borrowed,
                                    (ticks % per_second + borrowed * per_second) * tick_nanoseconds};
    return moment;
}

INLINE i64 texeldb_julian_lag(i64 seconds) {
    const i64 century = (4 * ((seconds + i64(719468) * 86400) / 86400) + 3) / 146097;
    return seconds < -i64(141427) * 86400 ? (century - century / 4 - 2) * 86400 : 0;
}

INLINE double texeldb_in_units(texeldb_instant moment, i64 epoch, double microseconds_per_unit, bool julian) {
    UNFUSED
    const double seconds = to_double(moment.seconds - epoch / 1000000 + (julian ? texeldb_julian_lag(moment.seconds) : 0));
    const double whole = to_double(moment.nanoseconds / 1000 - epoch % 1000000);
    const i64 rest = moment.nanoseconds % 1000;
    const double x = fma(seconds, 1e6, whole + to_double(rest) / 1000) / microseconds_per_unit;
    const double greatest = as_double(u64(0x7FEFFFFFFFFFFFFFul));
    return rest == 0                                                   ? x
           : x == fma(seconds, 1e6, whole) / microseconds_per_unit     ? nextafter(x, greatest)
           : x == fma(seconds, 1e6, whole + 1) / microseconds_per_unit ? nextafter(x, -greatest)
                                                                       : x;
}
