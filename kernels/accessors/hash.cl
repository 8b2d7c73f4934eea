// The perfect hash of a key table. engine/table/index/perfect_hash.hpp explains it and must agree.

TEXELDB_INLINE ulong texeldb_mix(ulong hash, ulong value) {
    hash ^= value;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ul;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ul;
    return hash ^ hash >> 32;
}

TEXELDB_INLINE uint texeldb_scale(uint fraction, uint count) {
    return (uint)((ulong)fraction * count >> 32);
}

TEXELDB_INLINE uint texeldb_bucket(ulong hash, uint buckets) {
    const uint even = (uint)(hash >> 32);
    const uint squared = texeldb_scale(even, even);
    return texeldb_scale(squared - (squared >> 3) + (even >> 3), buckets);
}

TEXELDB_INLINE uint texeldb_slot(TEXELDB db, ulong hash, uint pilots_word, uint buckets, uint slots) {
    const uint bucket = texeldb_bucket(hash, buckets);
    const ulong pilot = texeldb_word(db, pilots_word + bucket / 2) >> bucket % 2 * 16 & 0xFFFF;
    const ulong moved = (hash ^ pilot * 0x9E3779B97F4A7C15ul) * 0xD6E8FEB86659FD93ul;
    return texeldb_scale((uint)(moved >> 32), slots);
}
