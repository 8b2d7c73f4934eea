// For a user's kernel on a CPU, whose driver runs one work-item at a time: all the axes of a point
// go through one vector. Like the prelude's other words for a CPU, it is in OpenCL C.

#if ON_CPU

#define TEXELDB_LANES(field) (float4)(lines[0].field, lines[1].field, lines[2].field, lines[3].field)

STRUCT(texeldb_four_spans) {
    texeldb_span_float of[4];
};

INLINE float4 texeldb_four_knots(const texeldb_line_float lines[4], int4 numbers) {
    const float4 i = convert_float4(numbers);
    return fma(i, TEXELDB_LANES(step_high), fma(i, TEXELDB_LANES(step_low), TEXELDB_LANES(first)));
}

// As texeldb_locate_float on even lines that clamp or give null, and with the same bits.
INLINE texeldb_four_spans texeldb_locate_four(const texeldb_line_float lines[4], float4 asked) {
    UNFUSED
    const float4 first = TEXELDB_LANES(first);
    const float4 last = TEXELDB_LANES(last);
    const int4 clamps = -(int4)(lines[0].clamps, lines[1].clamps, lines[2].clamps, lines[3].clamps);
    const int4 knots = (int4)(lines[0].knots.end, lines[1].knots.end, lines[2].knots.end, lines[3].knots.end);
    const int4 is_number = (as_int4(asked) & 0x7FFFFFFF) <= 0x7F800000;
    const int4 within = is_number & (asked >= first) & (asked <= last);
    const float4 x = select(select(first, last, clamps & is_number & (asked > last)), asked, within);

    const int4 nearest = convert_int4(fma(x - TEXELDB_LANES(guess_from), TEXELDB_LANES(guess_scale), (float4)0.5f));
    const int4 low = min(nearest + (x < texeldb_four_knots(lines, nearest)), knots - 2);
    const float4 from = texeldb_four_knots(lines, low);
    const float4 to = texeldb_four_knots(lines, low + 1);
    const float4 width = to - from;
    const float4 way = x - from;
    const float4 inverse = 1 / width;
    const float4 almost_one = as_float(0x3F7FFFFFu);
    const float4 part = fma(fma(-(way * inverse), width, way), inverse, way * inverse);
    const float4 t = select(select(almost_one, part, part < almost_one), (float4)1, x == to);
    const int4 inside = within | (clamps & is_number);
    const int4 nearer_high = way > to - x;
    const float4 rate = select((float4)0, inverse, within | ~inside);

    texeldb_four_spans spans;
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        const texeldb_span_float span = {inside[i] != 0, nearer_high[i] != 0, low[i], low[i] + 1, t[i], width[i], rate[i], 0};
        spans.of[i] = span;
    }
    return spans;
}

#endif
