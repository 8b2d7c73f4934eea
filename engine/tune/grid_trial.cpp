#include "tune/grid_trial.hpp"

#include "base/fail.hpp"
#include "plan/lookups.hpp"
#include "probe/timing.hpp"
#include "run/launcher.hpp"
#include "table/grid/methods.hpp"
#include "tune/sample_queries.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace texeldb::detail {
namespace {

/// A storage must be this much faster to beat one that is preferred, so that noise decides nothing.
constexpr double storage_margin = 1.05;

constexpr std::size_t least_bytes = std::size_t{1} << 20;
/// Enough to touch most lines of a table that fits a card's cache. Repeats of them fill the card.
constexpr std::size_t distinct_queries = std::size_t{1} << 17;
constexpr std::size_t most_answer_bytes = std::size_t{64} << 20;

/// Resident queries for a plan, and room for their answers.
DeviceBatch make_load(const Device& device, Stream& stream, const Plan& plan,
                      std::span<const Column> queries) {
    const std::vector<std::size_t> widths = plan.row_bytes();
    const std::size_t repeats = std::clamp<std::size_t>(
        most_answer_bytes / std::reduce(widths.begin(), widths.end()) / distinct_queries, 1,
        device.info().compute_units);
    DeviceBatch load{.count = repeats * distinct_queries};
    for (const Column& column : queries) {
        const std::size_t part = column.bytes().size();
        const Buffer buffer = device.make_buffer(repeats * part);
        stream.write(buffer, 0, column.bytes());
        for (std::size_t done = 1; done < repeats; done *= 2) {
            stream.copy(buffer, buffer, done * part, std::min(done, repeats - done) * part);
        }
        load.inputs.push_back({buffer});
    }
    for (const std::size_t width : widths) {
        load.written.push_back(device.make_buffer(load.count * width));
    }
    stream.finish();
    return load;
}

std::string trial_key(const TableLayout& layout) {
    return fmt::format("{} axes, {} words, {}, {}, {}", layout.nodes.axes.size(),
                       layout.nodes.stored.node_words, describe_method(layout.data().definition),
                       layout.describe(), std::bit_width(layout.bytes));
}

double lookups_per_second(const Launcher& launcher, const Plan& plan, const DeviceBatch& load) {
    const auto stream = launcher.device().own_stream();
    const Routine routine(plan);
    const auto time_one = [&] {
        return seconds_to_finish(*stream, [&] { launcher.launch(routine, load, *stream); });
    };
    time_one(); // It compiles.
    return static_cast<double>(load.count) / best_within(0.005, time_one);
}

} // namespace

std::optional<std::size_t> grid_to_try(const std::vector<TableLayout>& layouts) {
    std::size_t all_bytes = 0;
    std::ranges::for_each(layouts, [&](const TableLayout& layout) { all_bytes += layout.bytes; });
    const auto found = std::ranges::find_if(layouts, [&](const TableLayout& layout) {
        const Blending blending = blending_of(layout.data().definition);
        return layout.bytes >= least_bytes && 2 * layout.bytes > all_bytes &&
               layout.nodes.axes.size() > 1 && layout.nodes.stored.node_words > 1 &&
               (blending == Blending::linear || blending == Blending::tetrahedral);
    });
    return found != layouts.end() ? std::optional<std::size_t>(found - layouts.begin())
                                  : std::nullopt;
}

void try_grid(const Device& device, const TexelRow& row, const std::vector<TableLayout>& layouts,
              std::size_t table, double fetches_per_launch, StorageChoice& choice) {
    Plan plan;
    DeviceBatch load;
    const auto rate_under = [&](const StoragePlan& storage) {
        return kept_rate(device, storage, trial_key(layouts[table]), [&] {
            if (load.count == 0) {
                const std::vector<Column> queries =
                    sample_queries(layouts[table].table, distinct_queries);
                plan = plan_lookup({layouts[table].data(), table}, Queries(queries).columns, {});
                load = make_load(device, *device.own_stream(), plan, queries);
            }
            const TexelStore store(device, storage, row);
            return lookups_per_second(Launcher(device, store, layouts, {}, fetches_per_launch),
                                      plan, load);
        });
    };
    if (choice.plans.size() > 1 &&
        rate_under(choice.plans[1]) > rate_under(choice.plans[0]) * storage_margin) {
        std::swap(choice.plans[0], choice.plans[1]);
    }
}

} // namespace texeldb::detail
