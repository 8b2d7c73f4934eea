#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace texeldb::detail {

/// Gives each of a set of keys a slot of its own. A key's hash picks a bucket, and the bucket's
/// pilot, found by trial, moves all its keys to free slots. kernels/accessors/hash.cl repeats the
/// arithmetic.
struct PerfectHash {
    /// Packs store the pilots: any change to the arithmetic needs a new version.
    static constexpr std::uint32_t version = 1;

    std::uint64_t seed = 0;
    std::uint32_t slots = 0;
    std::vector<std::uint16_t> pilots;

    /// Folds one key column's value into a hash that starts as the seed. For one column it is a
    /// bijection, so no pattern of keys can collide.
    static constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
        hash ^= value;
        hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
        hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
        return hash ^ hash >> 32;
    }

    /// Low buckets get more keys. They are placed while the slots are empty, which leaves only
    /// small buckets for the hard end. A greater hash never gets a lower bucket.
    [[nodiscard]] std::uint32_t bucket_of(std::uint64_t hash) const {
        const std::uint64_t uniform = hash >> 32;
        const std::uint64_t squared = uniform * uniform >> 32;
        return static_cast<std::uint32_t>(
            (squared - (squared >> 3) + (uniform >> 3)) * pilots.size() >> 32);
    }

    [[nodiscard]] std::uint32_t slot_with(std::uint64_t hash, std::uint64_t pilot) const {
        const std::uint64_t moved = (hash ^ pilot * 0x9E3779B97F4A7C15) * 0xD6E8FEB86659FD93;
        return static_cast<std::uint32_t>((moved >> 32) * slots >> 32);
    }

    [[nodiscard]] std::uint32_t slot_of(std::uint64_t hash) const {
        return slot_with(hash, pilots[bucket_of(hash)]);
    }
};

/// Equal hashes share a slot. Empty if some bucket fits nowhere: try another seed.
std::optional<PerfectHash> find_pilots(std::vector<std::uint64_t> hashes, std::uint64_t seed);

} // namespace texeldb::detail
