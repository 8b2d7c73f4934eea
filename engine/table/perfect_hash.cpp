#include "table/perfect_hash.hpp"

#include "base/memory.hpp"
#include "base/parallel.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace texeldb::detail {
namespace {

constexpr std::size_t keys_per_bucket = 5;

using Hashes = std::span<const std::uint64_t>;

/// Spare slots cost a lookup some cache, and spare the search many trials. Past 16 million keys no
/// cache holds the table and each trial is slow, so their share grows from 3% to 10%.
std::uint32_t slots_for(std::uint64_t keys) {
    const std::uint64_t spare = std::clamp(keys * keys >> 29, keys / 32, keys / 10);
    return static_cast<std::uint32_t>(keys + spare + 16);
}

/// Copies `from` to `to` in the order of `digit_of`, which is below `digits`. Returns where each
/// digit's hashes begin, and where the last end.
template <class DigitOf>
std::vector<std::uint32_t> distribute(Hashes from, std::span<std::uint64_t> to, std::size_t digits,
                                      const DigitOf& digit_of) {
    std::vector<std::uint32_t> begins(digits + 1);
    for (const std::uint64_t hash : from) {
        ++begins[digit_of(hash)];
    }
    std::partial_sum(begins.begin(), begins.end(), begins.begin());
    for (const std::uint64_t hash : from) {
        to[--begins[digit_of(hash)]] = hash;
    }
    return begins;
}

/// Hashes are spread evenly, so their top bits cut them into parts that fit a cache, and the next
/// bits leave runs of one or two. That is several times quicker than a general radix sort.
void sort_hashes(std::span<std::uint64_t> hashes) {
    const auto bits = static_cast<int>(std::bit_width(hashes.size() | 0xFF));
    const int coarse_bits = std::max(bits - 16, 1);
    const int fine_bits = bits - coarse_bits;
    std::vector<std::uint64_t> coarse = large_vector<std::uint64_t>(hashes.size());
    const std::vector<std::uint32_t> parts =
        distribute(hashes, coarse, std::size_t{1} << coarse_bits,
                   [=](std::uint64_t hash) { return hash >> (64 - coarse_bits); });
    parallel_blocks(parts.size() - 1, 2, [&](std::size_t begin, std::size_t end) {
        for (std::size_t part = begin; part < end; ++part) {
            const std::span to = hashes.subspan(parts[part], parts[part + 1] - parts[part]);
            const std::vector<std::uint32_t> runs = distribute(
                Hashes(coarse).subspan(parts[part], to.size()), to, std::size_t{1} << fine_bits,
                [=](std::uint64_t hash) { return hash << coarse_bits >> (64 - fine_bits); });
            for (std::size_t run = 1; run < runs.size(); ++run) {
                if (runs[run] - runs[run - 1] > 1) {
                    std::sort(to.begin() + runs[run - 1], to.begin() + runs[run]);
                }
            }
        }
    });
}

/// For each size, where the buckets of that size begin among the sorted hashes.
std::vector<std::vector<std::uint32_t>> buckets_by_size(const PerfectHash& hash, Hashes sorted) {
    std::vector<std::vector<std::uint32_t>> begins;
    for (std::uint32_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
        const std::uint32_t bucket = hash.bucket_of(sorted[begin]);
        while (end < sorted.size() && hash.bucket_of(sorted[end]) == bucket) {
            ++end;
        }
        begins.resize(std::max<std::size_t>(begins.size(), end - begin + 1));
        begins[end - begin].push_back(begin);
    }
    return begins;
}

/// The slots that no bucket has taken yet.
class FreeSlots {
public:
    explicit FreeSlots(const PerfectHash& hash)
        : hash_(hash), words_(large_vector(hash.slots / 64 + 1, ~std::uint64_t{0})) {}

    /// Takes a slot for each key, with the least pilot that allows it.
    std::optional<std::uint16_t> place(Hashes keys) {
        for (std::uint32_t first = 0; first <= 0xFFFF; first += pilots_at_once) {
            for (std::uint64_t left = sift(keys, first); left != 0; left &= left - 1) {
                const std::uint32_t pilot = first + lowest_bit(left);
                if (take(keys, pilot)) {
                    return static_cast<std::uint16_t>(pilot);
                }
            }
        }
        return std::nullopt;
    }

private:
    static constexpr std::uint32_t pilots_at_once = 64;

    static std::uint32_t lowest_bit(std::uint64_t bits) {
        return static_cast<std::uint32_t>(std::countr_zero(bits));
    }

    /// 1 or 0.
    [[nodiscard]] std::uint64_t is_free(std::uint64_t key, std::uint64_t pilot) const {
        const std::uint32_t slot = hash_.slot_with(key, pilot);
        return words_[slot / 64] >> slot % 64 & 1;
    }

    void flip(std::uint64_t key, std::uint64_t pilot) {
        const std::uint32_t slot = hash_.slot_with(key, pilot);
        words_[slot / 64] ^= std::uint64_t{1} << slot % 64;
    }

    /// A bit for each pilot from `first` on that sends every key to a free slot. Most fail at the
    /// first key. No branch waits for a read, so the reads' cache misses overlap.
    [[nodiscard]] std::uint64_t sift(Hashes keys, std::uint64_t first) const {
        std::uint64_t fitting = 0;
        for (std::uint64_t offset = pilots_at_once; offset-- > 0;) {
            fitting = 2 * fitting + is_free(keys[0], first + offset);
        }
        for (std::size_t i = 1; i < keys.size() && fitting != 0; ++i) {
            for (std::uint64_t left = std::exchange(fitting, 0); left != 0; left &= left - 1) {
                fitting |= is_free(keys[i], first + lowest_bit(left)) << lowest_bit(left);
            }
        }
        return fitting;
    }

    /// Takes none if two of the keys meet.
    bool take(Hashes keys, std::uint32_t pilot) {
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (is_free(keys[i], pilot) == 0) {
                for (const std::uint64_t placed : keys.first(i)) {
                    flip(placed, pilot);
                }
                return false;
            }
            flip(keys[i], pilot);
        }
        return true;
    }

    const PerfectHash& hash_;
    std::vector<std::uint64_t> words_;
};

} // namespace

std::optional<PerfectHash> find_pilots(std::vector<std::uint64_t> hashes, std::uint64_t seed) {
    sort_hashes(hashes);
    hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());

    const std::size_t count = hashes.size();
    PerfectHash hash{seed, slots_for(count),
                     large_vector<std::uint16_t>(count / keys_per_bucket + 4)};
    const std::vector<std::vector<std::uint32_t>> buckets = buckets_by_size(hash, hashes);
    FreeSlots free_slots(hash);
    for (std::size_t size = buckets.size(); size-- > 1;) {
        for (const std::uint32_t begin : buckets[size]) {
            const std::optional pilot = free_slots.place(Hashes(hashes).subspan(begin, size));
            if (!pilot) {
                return std::nullopt;
            }
            hash.pilots[hash.bucket_of(hashes[begin])] = *pilot;
        }
    }
    return hash;
}

} // namespace texeldb::detail
