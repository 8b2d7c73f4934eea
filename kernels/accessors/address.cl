// An address as the code that a range table is searched for. engine/table/index/address_line.hpp
// explains it and must agree.

INLINE u64 texeldb_address_block(texeldb_u128 address) {
    const u64 after_ipv4 = U64(1u, 1u);
    if (address.high == 0 && address.low < U64(0x10000u, 0u)) {
        return max(address.low + 1, U64(0xFFFFu, 0u)) - U64(0xFFFFu, 0u);
    }
    return min(max(address.high, after_ipv4), U64(0xFFFFFFFFu, 0u));
}

INLINE bool texeldb_is_past_cut(TEXELDB db, texeldb_search_u64 cuts, u32 number, texeldb_u128 address) {
    const u32x4 cut = texeldb_texel(db, cuts.keys_word / 4 + number);
    const u64 high = join_words(cut.x, cut.y);
    return high < address.high || (high == address.high && join_words(cut.z, cut.w) <= address.low);
}

// The guide knows the cuts by their blocks, which settles an address that is not near one. Otherwise
// the steps double until they pass the address, and then halve: a block may have any number of cuts.
INLINE u64 texeldb_address_code(TEXELDB db, texeldb_search_u64 cuts, texeldb_u128 address) {
    const u64 block = texeldb_address_block(address);
    if (cuts.end == 0) {
        return block;
    }
    const u32x2 guided = texeldb_guide_u64(db, cuts, block, false);
    u32 passed = guided.x;
    for (u32 beyond = guided.y != 0 ? passed : cuts.end; passed < beyond;) {
        const u32 tried = passed + min(passed - guided.x, (beyond - passed) / 2);
        const bool is_past = texeldb_is_past_cut(db, cuts, tried, address);
        passed = is_past ? tried + 1 : passed;
        beyond = is_past ? beyond : tried;
    }
    return block + u64(passed);
}
