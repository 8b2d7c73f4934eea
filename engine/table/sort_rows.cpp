#include "table/sort_rows.hpp"

#include "base/memory.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

namespace texeldb::detail {
namespace {

constexpr std::size_t block_rows = 1 << 16;
constexpr std::size_t rows_per_part = 1024;
constexpr std::size_t most_parts = 4096;

void sort_into(std::span<std::uint32_t> to, std::span<const std::uint32_t> from,
               const KeyOfRow& key_of) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed(from.size());
    std::ranges::transform(from, keyed.begin(),
                           [&](std::uint32_t row) { return std::pair(key_of(row), row); });
    std::ranges::sort(keyed);
    std::ranges::copy(keyed | std::views::values, to.begin());
}

/// Cuts the keys into a power of two of parts of about one size, however skewed they are.
class Splitters {
public:
    Splitters(std::span<const std::uint32_t> rows, const KeyOfRow& key_of)
        : firsts_(std::min(std::bit_floor(rows.size() / rows_per_part), most_parts)) {
        const std::size_t step = rows.size() / firsts_.size();
        for (std::size_t part = 0; part < firsts_.size(); ++part) {
            firsts_[part] = key_of(rows[part * step]);
        }
        std::ranges::sort(firsts_);
    }

    [[nodiscard]] std::size_t parts() const { return firsts_.size(); }
    [[nodiscard]] std::uint16_t part_of(std::uint64_t key) const {
        std::size_t part = 0;
        for (std::size_t half = parts() / 2; half != 0; half /= 2) {
            part += firsts_[part + half] <= key ? half : 0;
        }
        return static_cast<std::uint16_t>(part);
    }

private:
    std::vector<std::uint64_t> firsts_;
};

} // namespace

void sort_rows(std::span<std::uint32_t> rows, const KeyOfRow& key_of) {
    if (rows.size() <= block_rows) {
        sort_into(rows, rows, key_of);
        return;
    }
    const Splitters splitters(rows, key_of);
    std::vector<std::uint16_t> parts = large_vector<std::uint16_t>(rows.size());
    parallel_blocks(rows.size(), block_rows, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            parts[i] = splitters.part_of(key_of(rows[i]));
        }
    });

    std::vector<std::uint32_t> begins(splitters.parts() + 1);
    for (const std::uint16_t part : parts) {
        ++begins[part];
    }
    std::partial_sum(begins.begin(), begins.end(), begins.begin());
    std::vector<std::uint32_t> parted = large_vector<std::uint32_t>(rows.size());
    for (std::size_t i = rows.size(); i-- > 0;) {
        parted[--begins[parts[i]]] = rows[i];
    }

    parallel_blocks(splitters.parts(), 32, [&](std::size_t begin, std::size_t end) {
        for (std::size_t part = begin; part < end; ++part) {
            const std::size_t size = begins[part + 1] - begins[part];
            sort_into(rows.subspan(begins[part], size),
                      std::span(parted).subspan(begins[part], size), key_of);
        }
    });
}

} // namespace texeldb::detail
