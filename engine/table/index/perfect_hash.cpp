#include "table/index/perfect_hash.hpp"

#include "base/memory.hpp"
#include "base/parallel.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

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

/// Calls `action` with the number of each bit that is set.
template <class Action>
void for_each_bit(std::uint64_t bits, const Action& action) {
    for (; bits != 0; bits &= bits - 1) {
        action(static_cast<std::uint32_t>(std::countr_zero(bits)));
    }
}

/// Finds pilots, at the pace of memory's bandwidth and not of its latency: a bucket sifts many
/// pilots through one key at a time, and while the reads for that are on their way, other buckets
/// take their turns.
class PilotFinder {
public:
    explicit PilotFinder(PerfectHash& hash)
        : hash_(hash), free_(large_vector(hash.slots / 64 + 1, ~std::uint64_t{0})) {}

    /// Places the buckets of `size` keys that start at `begins`. False if one fits nowhere.
    bool place(Hashes sorted, std::span<const std::uint32_t> begins, std::size_t size) {
        std::vector<Search> searches;
        for (auto next = begins.begin(); next != begins.end() || !searches.empty();) {
            for (; next != begins.end() && searches.size() < searches_at_once; ++next) {
                try_more(searches.emplace_back(Search{sorted.subspan(*next, size)}));
            }
            for (Search& search : searches) {
                advance(search);
                if (search.end > 0x10000) {
                    return false;
                }
            }
            std::erase_if(searches, [](const Search& search) { return search.keys.empty(); });
        }
        return true;
    }

private:
    static constexpr std::size_t searches_at_once = 8;
    static constexpr std::size_t slots_that_stay_cached = 1 << 23;

    struct Search {
        Hashes keys;             ///< Empty once they are placed.
        std::uint32_t first = 0; ///< Of the pilots on trial.
        std::uint32_t end = 0;
        std::uint64_t candidates = 0; ///< A bit for each, set if it suits the keys sifted.
        std::size_t sifted = 0;
    };

    /// 1 or 0.
    [[nodiscard]] std::uint64_t is_free(std::uint64_t key, std::uint64_t pilot) const {
        const std::uint32_t slot = hash_.slot_with(key, pilot);
        return free_[slot / 64] >> slot % 64 & 1;
    }

    void flip(std::uint64_t key, std::uint64_t pilot) {
        const std::uint32_t slot = hash_.slot_with(key, pilot);
        free_[slot / 64] ^= std::uint64_t{1} << slot % 64;
    }

    void fetch_for_next_key(const Search& search) const {
        if (hash_.slots < slots_that_stay_cached) {
            return;
        }
        for_each_bit(search.candidates, [&](std::uint32_t bit) {
            fetch_soon(
                &free_[hash_.slot_with(search.keys[search.sifted], search.first + bit) / 64]);
        });
    }

    void try_more(Search& search) const {
        // Many more than are likely to be needed would only add reads.
        const std::uint32_t count = std::clamp(usual_pilot_ / 2, 4U, 64U);
        search = {search.keys, search.end, search.end + count, ~std::uint64_t{0} >> (64 - count),
                  0};
        fetch_for_next_key(search);
    }

    void advance(Search& search) {
        const std::uint64_t key = search.keys[search.sifted++];
        std::uint64_t kept = 0;
        for_each_bit(search.candidates,
                     [&](std::uint32_t bit) { kept |= is_free(key, search.first + bit) << bit; });
        search.candidates = kept;
        if (kept != 0 && search.sifted < search.keys.size()) {
            fetch_for_next_key(search);
            return;
        }
        for (; kept != 0; kept &= kept - 1) {
            const auto bit = static_cast<std::uint32_t>(std::countr_zero(kept));
            if (take(search.keys, search.first + bit)) {
                search.keys = {};
                return;
            }
        }
        try_more(search);
    }

    /// Takes a slot for every key, or for none: two may meet, or another bucket came first.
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
        hash_.pilots[hash_.bucket_of(keys[0])] = static_cast<std::uint16_t>(pilot);
        usual_pilot_ = (7 * usual_pilot_ + pilot + 4) / 8;
        return true;
    }

    PerfectHash& hash_;
    std::vector<std::uint64_t> free_; ///< A bit for each slot.
    std::uint32_t usual_pilot_ = 0;   ///< A running mean.
};

} // namespace

std::optional<PerfectHash> find_pilots(std::vector<std::uint64_t> hashes, std::uint64_t seed) {
    sort_hashes(hashes);
    hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());

    const std::size_t count = hashes.size();
    PerfectHash hash{seed, slots_for(count),
                     large_vector<std::uint16_t>(count / keys_per_bucket + 4)};
    const std::vector<std::vector<std::uint32_t>> buckets = buckets_by_size(hash, hashes);
    PilotFinder finder(hash);
    for (std::size_t size = buckets.size(); size-- > 1;) {
        if (!finder.place(hashes, buckets[size], size)) {
            return std::nullopt;
        }
    }
    return hash;
}

} // namespace texeldb::detail
