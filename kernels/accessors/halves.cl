// The float that the last sixteen bits of a word stand for. A card has an instruction for it.
INLINE float texeldb_half_in(u32 word) {
#ifdef HAS_HALF_CONVERSION
    return half_to_float(u16(word));
#else
    return texeldb_f16_to_float(texeldb_f16_from_bits(u16(word & 0xFFFFu)));
#endif
}
