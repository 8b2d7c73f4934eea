#include "layout/even_cells.hpp"

#include "base/limits.hpp"
#include "base/parallel.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

namespace texeldb::detail {
namespace {

/// The greatest step that divides some gaps between keys.
struct CommonStep {
    double least = 0;
    std::uint64_t step = 0; ///< 0 before the first gap.
    bool is_usable = true;  ///< Not if a gap is 0, or the step is below `least`.

    [[nodiscard]] bool divides(std::uint64_t gap) const {
        return step != 0 && gap != 0 && gap % step == 0;
    }
    void add(std::uint64_t gap) {
        step = std::gcd(step, gap);
        is_usable = is_usable && gap != 0 && static_cast<double>(step) >= least;
    }
};

/// Of the gaps within the runs.
CommonStep common_step(const SortedKeys& keys, std::span<const KnotRun> runs, double least) {
    CommonStep whole{least};
    std::mutex mutex;
    parallel_blocks(keys.count - 1, 1 << 17, [&](std::size_t begin, std::size_t end) {
        CommonStep part{least};
        std::uint64_t key = keys[begin];
        // The step only shrinks, so most attempts end at once.
        for (std::size_t first = begin + 1; first <= end && part.is_usable; first += batch_size) {
            for_each_read(keys.read, first, std::min(first + batch_size, end + 1),
                          [&](std::size_t number, std::uint64_t next) {
                              const std::uint64_t gap = next - std::exchange(key, next);
                              if (!part.divides(gap) &&
                                  !std::ranges::binary_search(runs, number, {}, &KnotRun::begin)) {
                                  part.add(gap);
                              }
                          });
        }
        const std::scoped_lock lock(mutex);
        whole.is_usable = whole.is_usable && part.is_usable;
        if (part.step != 0) {
            whole.add(part.step);
        }
    });
    return whole;
}

} // namespace

std::vector<std::uint32_t> EvenCells::key_numbers(const SortedKeys& keys,
                                                  std::span<const KnotRun> key_runs) const {
    std::vector<std::uint32_t> numbers;
    numbers.reserve(size());
    for (const KnotRun& run : key_runs) {
        std::uint64_t before = 0;
        for_each_read(keys.read, run.begin, run.end, [&](std::size_t number, std::uint64_t key) {
            if (number > run.begin) {
                numbers.resize(numbers.size() + (key - before) / step - 1,
                               static_cast<std::uint32_t>(number - 1));
            }
            numbers.push_back(static_cast<std::uint32_t>(number));
            before = key;
        });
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
    const CommonStep common = common_step(keys, runs, span / static_cast<double>(most_cells));
    if (!common.is_usable) {
        return std::nullopt;
    }
    EvenCells cells{std::max<std::uint64_t>(common.step, 1)};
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
