#include "layout/shared_bins.hpp"

#include "table/index/perfect_hash.hpp"

#include <algorithm>
#include <ranges>

namespace texeldb::detail {
namespace {

constexpr std::size_t most_bins = std::size_t{1} << 15;
constexpr std::size_t most_hints = std::size_t{1} << 24;
constexpr std::size_t samples_per_bin = 4;

/// Distinct knots, ascending, that are as dense anywhere as those of all the curves together. Bin
/// `b` starts at sample `b * samples_per_bin`.
std::vector<double> sample_knots(const Knots& knots, std::size_t curves) {
    const std::size_t bins = std::min({knots.size() / curves, most_bins, most_hints / curves});
    const std::size_t count =
        std::min(std::max<std::size_t>(bins, 1) * samples_per_bin, knots.size());
    std::vector<double> samples(count);
    for (std::size_t i = 0; i < count; ++i) {
        // At even steps, curves of one length might all give their first knot.
        const std::uint64_t jitter = PerfectHash::mix(1, i) % knots.size();
        samples[i] = knots[(std::uint64_t{i} * knots.size() + jitter) / count] + 0.0;
    }
    std::ranges::sort(samples);
    samples.erase(std::ranges::unique(samples).begin(), samples.end());
    return samples;
}

/// Writes, for each bin and curve, the last knot at or before the middle of the bin.
struct HintWriter {
    Knots knots;
    std::span<const KnotRun> runs;
    std::shared_ptr<const std::vector<double>> samples;
    std::size_t bins = 0;

    [[nodiscard]] double middle_of(std::size_t bin) const {
        return (
            *samples)[std::min(bin * samples_per_bin + samples_per_bin / 2, samples->size() - 1)];
    }

    void operator()(std::size_t offset, std::span<std::uint32_t> words) const {
        for (std::size_t first = 0; first < std::min(runs.size(), words.size()); ++first) {
            const KnotRun run = runs[(offset + first) % runs.size()];
            std::size_t bin = (offset + first) / runs.size();
            const auto is_passed = [&](std::uint32_t knot) {
                return knots[knot] <= middle_of(bin);
            };
            const auto all = std::views::iota(run.begin, run.end);
            auto next = static_cast<std::uint32_t>(
                run.begin + (std::ranges::partition_point(all, is_passed) - all.begin()));
            for (std::size_t at = first; at < words.size() && bin < bins;
                 at += runs.size(), ++bin) {
                while (next < run.end && is_passed(next)) {
                    ++next;
                }
                words[at] = std::max(next, run.begin + 1) - 1;
            }
        }
    }
};

} // namespace

SharedBins write_shared_bins(const TableData& family, TexelRow& row) {
    const Knots knots = family.knots(0);
    const std::span runs = family.lattice.axes[0].runs;
    const auto samples =
        std::make_shared<const std::vector<double>>(sample_knots(knots, runs.size()));
    const std::size_t edges = divide_up(samples->size(), samples_per_bin);
    const bool wide = knots.precision == Precision::f64;
    const SortedKeys keys{edges, one_by_one<std::uint64_t>([samples, wide](std::size_t edge) {
                              const double knot = (*samples)[edge * samples_per_bin];
                              return wide ? ordered(knot) : ordered(static_cast<float>(knot));
                          })};
    const KnotRun whole{0, static_cast<std::uint32_t>(edges)};

    SharedBins shared{.line = {.knots = {.wide = wide}, .count = whole.end}};
    write_keys(shared.line.knots, keys, row);
    shared.line.guide = write_guide(shared.line.knots, keys, {&whole, 1}, Wanted::rank, row);
    shared.hints_word =
        row.add_deferred(edges * runs.size(), 1, HintWriter{knots, runs, samples, edges});
    return shared;
}

} // namespace texeldb::detail
