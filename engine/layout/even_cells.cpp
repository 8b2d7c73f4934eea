#include "layout/even_cells.hpp"

#include "base/limits.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {

std::vector<std::uint32_t> EvenCells::key_numbers(const SortedKeys& keys,
                                                  std::span<const KnotRun> key_runs) const {
    std::vector<std::uint32_t> numbers;
    numbers.reserve(size());
    for (const KnotRun& run : key_runs) {
        for (std::uint32_t key = run.begin; key < run.end; ++key) {
            const std::uint64_t cells = key + 1 < run.end ? (keys[key + 1] - keys[key]) / step : 1;
            numbers.insert(numbers.end(), static_cast<std::size_t>(cells), key);
        }
    }
    return numbers;
}

std::optional<EvenCells> even_cells(const SortedKeys& keys, std::span<const KnotRun> runs) {
    if (keys.count == 0) {
        return std::nullopt;
    }
    const std::uint64_t most_cells =
        std::min<std::uint64_t>(4 * std::uint64_t{keys.count}, limits::rows);
    double span = 0;
    for (const KnotRun& run : runs) {
        span += run.size() == 0 ? 0 : static_cast<double>(keys[run.end - 1] - keys[run.begin]);
    }
    const double least_step = span / static_cast<double>(most_cells);
    std::uint64_t step = 0;
    for (const KnotRun& run : runs) {
        for (std::size_t key = run.begin + std::size_t{1}; key < run.end; ++key) {
            const std::uint64_t gap = keys[key] - keys[key - 1];
            step = gap == step || step == 1 ? step : std::gcd(step, gap);
            // The step only shrinks, so this ends most attempts at once.
            if (gap == 0 || static_cast<double>(step) < least_step) {
                return std::nullopt;
            }
        }
    }
    EvenCells cells{std::max<std::uint64_t>(step, 1)};
    for (const KnotRun& run : runs) {
        const std::uint64_t steps =
            run.size() == 0 ? 0 : (keys[run.end - 1] - keys[run.begin]) / cells.step;
        if (steps >= most_cells - cells.size() && run.size() != 0) {
            return std::nullopt;
        }
        const auto begin = static_cast<std::uint32_t>(cells.size());
        cells.runs.push_back(
            {begin, run.size() == 0 ? begin : begin + static_cast<std::uint32_t>(steps) + 1});
        cells.origins.push_back(run.size() == 0 ? keys[0] : keys[run.begin]);
    }
    return cells;
}

} // namespace texeldb::detail
