// The sampler without TexelDB: ROWS rows of TEXELS_PER_ROW texels, in an image that wraps at WIDTH,
// in an image over a buffer, or in a buffer.

#ifdef FLOAT_TEXELS
#define READ_IMAGE read_imagef
#else
#define READ_IMAGE read_imageui
#endif

#if defined(IMAGE)
__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
#define TABLE __read_only image2d_t table
#define FETCH(i) as_uint4(READ_IMAGE(table, nearest, (int2)((i) % WIDTH, (i) / WIDTH)))
#elif defined(IMAGE_BUFFER)
#define TABLE __read_only image1d_buffer_t table
#define FETCH(i) as_uint4(READ_IMAGE(table, (int)(i)))
#else
#define TABLE __global const uint4* restrict table
#define FETCH(i) table[i]
#endif

__kernel void sample(TABLE, __global uint* restrict sums, uint first_walk) {
    uint state = scramble(first_walk + walker());
    uint sum = 0;
    for (int k = 0; k < WALK_LENGTH; ++k) {
        state = advance(state);
        const uint first = row_below(state, ROWS) * TEXELS_PER_ROW;
        for (uint t = 0; t < TEXELS_PER_ROW; ++t) {
            const uint4 texel = FETCH(first + t);
            const uint weight = 8 * t + 1;
            sum += weight * texel.x + (weight + 2) * texel.y + (weight + 4) * texel.z +
                   (weight + 6) * texel.w;
        }
    }
    sums[walker()] += sum;
}
