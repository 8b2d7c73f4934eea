// The three passes of engine/learn/passes.hpp, after stencil.cl. Neighbouring work-items take the
// channels of one point, so that they share each cache line that they ask for.

#define RANK $RANK
#define CHANNELS $CHANNELS

#define PASS(name)                                                                                 \
    KERNEL void name(u64 first_item, u64 items, u32 fills_with_nan, const Real* RESTRICT values,   \
                     const Real* RESTRICT points, const Real* RESTRICT given, Real* RESTRICT out,  \
                     $AXIS_PARAMETERS)

#define START                                                                                      \
    const Real* const axes[RANK] = {$AXES};                                                        \
    const u32 counts[RANK] = {$COUNTS};                                                            \
    const u64 item = first_item + global_id();                                                     \
    Place places[RANK];

INLINE Real not_a_number() { return Real(as_float(0x7FC00000u)); }

INLINE Real blend(const Place* places, const u32* counts, const Real* channel) {
    Real sum = 0;
    $UNROLL_TAPS
    for (u32 number = 0; number < tap_count(RANK); ++number) {
        const Tap tap = tap_of(places, counts, RANK, number);
        sum += weighted(tap.weight, channel[tap.node * CHANNELS]);
    }
    return sum;
}

PASS(pull) {
    START
    if (item < items) {
        const bool found =
            locate(axes, counts, RANK, $EDGES, $ORDERS, points + item / CHANNELS * RANK, places);
        const Real sum = blend(places, counts, values + item % CHANNELS);
        out[item] = found ? sum : fills_with_nan ? not_a_number() : 0;
    }
}

// Two nodes that follow one another in memory go to neighbours too, which halves the requests.
PASS(push) {
    START
    const u64 point = item / ($SIDE_BY_SIDE * CHANNELS);
    const u32 lane = u32(item % ($SIDE_BY_SIDE * CHANNELS));
    if (item < items &&
        locate(axes, counts, RANK, $EDGES, $ORDERS, points + point * RANK, places)) {
        const Real amount = given[point * CHANNELS + lane % CHANNELS];
        $UNROLL_TAPS
        for (u32 number = 0; number < tap_count(RANK); number += $SIDE_BY_SIDE) {
            const Tap tap = tap_of(places, counts, RANK, number | u32(lane >= CHANNELS));
            const Real share = weighted(tap.weight, amount);
            if (share != 0) {
                atomicAdd(out + tap.node * CHANNELS + lane % CHANNELS, share);
            }
        }
    }
}

// Here the neighbours take the axes of one point.
PASS(slope) {
    START
    if (item < items) {
        const u64 point = item / RANK;
        const bool found =
            locate(axes, counts, RANK, $EDGES, $ORDERS + (1u << 4 * u32(item % RANK)),
                   points + point * RANK, places);
        Real sum = 0;
        UNROLL_BY_4
        for (u32 channel = 0; channel < CHANNELS; ++channel) {
            sum += along_slope(given[point * CHANNELS + channel],
                               blend(places, counts, values + channel));
        }
        out[item] = found ? sum : 0;
    }
}

// Nothing may wait for the card to refuse axes that are out of order, so they spoil every answer.
PASS(spoil_unless_ordered) {
    START
    bool is_spoilt = false;
    UNROLL
    for (u32 axis = 0; axis < RANK; ++axis) {
        is_spoilt = is_spoilt ||
                    (item + 1 < counts[axis] && !is_in_order(axes[axis], counts[axis], u32(item)));
    }
    if (__syncthreads_or(is_spoilt)) {
        for (u64 i = local_id(); i < items; i += local_size()) {
            out[i] = not_a_number();
        }
    }
}
