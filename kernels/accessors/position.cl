// Where a point lies on a grid's axes, to be searched for once and read at often.
STRUCT(texeldb_position_$REAL_$AXES) {
    // Which axes the spans are on. Any other grid takes them as hints, and searches for the point.
    // 0 in a family of curves, where the one span's `low` is a bin that all the curves share.
    u64 axes;
    $REAL coordinate[$AXES];
    $REAL origin[$AXES]; // What has been taken off the coordinate.
    // The point is also `high + low`, with the digits that a grid of another origin needs.
    $REAL high[$AXES];
    $REAL low[$AXES];
    texeldb_span_$REAL spans[$AXES];
};

INLINE $REAL texeldb_coordinate_$REAL_$AXES(texeldb_position_$REAL_$AXES place, u32 axis,
                                            $REAL origin) {
    if (place.origin[axis] == origin) {
        return place.coordinate[axis];
    }
    const $REAL high = place.high[axis];
    return high > -3e38f && high < 3e38f ? (high - origin) + place.low[axis] : high;
}
