// An address as the code that a range table is searched for. engine/table/index/address_line.hpp
// explains it and must agree.

INLINE u64 texeldb_address_block(texeldb_u128 address) {
    const u64 after_ipv4 = U64(1u, 1u);
    if (address.high == 0 && address.low < U64(0x10000u, 0u)) {
        return max(address.low + 1, U64(0xFFFFu, 0u)) - U64(0xFFFFu, 0u);
    }
    return min(max(address.high, after_ipv4), U64(0xFFFFFFFFu, 0u));
}

INLINE u64 texeldb_address_code(TEXELDB db, texeldb_search_u64 blocks, u32 begins_word, u32 cuts_word,
                                texeldb_u128 address) {
    const u64 block = texeldb_address_block(address);
    const u32 rank = blocks.end == 0 ? 0u : texeldb_rank_u64(db, blocks, block);
    if (rank == 0) {
        return block;
    }
    u32 passed = texeldb_word(db, begins_word + rank - 1);
    for (u32 beyond = texeldb_word(db, begins_word + rank); passed < beyond;) {
        const u32 middle = passed + (beyond - passed) / 2;
        const u32x4 cut = texeldb_texel(db, cuts_word / 4 + middle);
        const u64 high = join_words(cut.x, cut.y);
        const bool is_passed = high < address.high || (high == address.high && join_words(cut.z, cut.w) <= address.low);
        passed = is_passed ? middle + 1 : passed;
        beyond = is_passed ? beyond : middle;
    }
    return block + u64(passed);
}
