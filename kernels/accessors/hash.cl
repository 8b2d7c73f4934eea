// The perfect hash of a key table. engine/table/index/perfect_hash.hpp explains it and must agree.

INLINE u64 texeldb_mix(u64 hash, u64 value) {
    hash ^= value;
    hash = (hash ^ hash >> 32) * U64(0xD6E8FEB8u, 0x6659FD93u);
    hash = (hash ^ hash >> 32) * U64(0xD6E8FEB8u, 0x6659FD93u);
    return hash ^ hash >> 32;
}

INLINE u32 texeldb_scale(u32 fraction, u32 count) {
    return u32(u64(fraction) * u64(count) >> 32);
}

INLINE u32 texeldb_bucket(u64 hash, u32 buckets) {
    const u32 even = u32(hash >> 32);
    const u32 squared = texeldb_scale(even, even);
    return texeldb_scale(squared - (squared >> 3) + (even >> 3), buckets);
}

INLINE u32 texeldb_slot(TEXELDB db, u64 hash, u32 pilots_word, u32 buckets, u32 slots) {
    const u32 bucket = texeldb_bucket(hash, buckets);
    const u64 pilot = u64(texeldb_word(db, pilots_word + bucket / 2) >> bucket % 2 * 16 & 0xFFFFu);
    const u64 moved = (hash ^ pilot * U64(0x9E3779B9u, 0x7F4A7C15u)) * U64(0xD6E8FEB8u, 0x6659FD93u);
    return texeldb_scale(u32(moved >> 32), slots);
}
