// Where a point lies on a grid's axes, to be searched for once and read at often.
STRUCT(texeldb_position_$REAL_$AXES) {
    // Which axes the spans are on. Any other grid takes them as hints, and searches for the point.
    // 0 in a family of curves, where the one span's `low` is a bin that all the curves share.
    u64 axes;
    $REAL coordinate[$AXES];
    $REAL origin[$AXES]; // What has been taken off the coordinate.
    texeldb_span_$REAL spans[$AXES];
};
