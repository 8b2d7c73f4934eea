// The row of texels in a 2-D image, wrapped every $WIDTH texels.

#define TEXELDB __read_only image2d_t

__constant sampler_t texeldb_sampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

INLINE uint4 texeldb_texel(TEXELDB db, uint texel) {
    return as_uint4($READ(db, texeldb_sampler, (int2)((int)(texel % $WIDTH), (int)(texel / $WIDTH))));
}

INLINE uint texeldb_word(TEXELDB db, uint word) {
    return texeldb_pick(texeldb_texel(db, word / 4), word);
}

INLINE uint2 texeldb_pair(TEXELDB db, uint even_word) {
    return texeldb_pick_pair(texeldb_texel(db, even_word / 4), even_word);
}
