#include "tune/grid_trial.hpp"

#include "base/fail.hpp"
#include "plan/lookups.hpp"
#include "probe/timing.hpp"
#include "run/launcher.hpp"
#include "tune/sample_queries.hpp"

#include <algorithm>
#include <bit>

namespace texeldb::detail {
namespace {

constexpr std::size_t least_bytes = std::size_t{1} << 20;
/// Enough to touch most lines of a table that fits a card's cache. Repeats of them fill the card.
constexpr std::size_t distinct_queries = std::size_t{1} << 17;
constexpr std::size_t most_answer_bytes = std::size_t{64} << 20;

/// A table's lookup, resident queries for it, and room for their answers.
class Load {
public:
    Load(const Device& device, const Table& table, std::size_t number)
        : queue(device.make_queue()) {
        const std::vector<Column> queries = sample_queries(table, distinct_queries);
        const std::vector<ColumnView> views(queries.begin(), queries.end());
        const Request request = request_lookup({*table.data(), number, nullptr}, views, {});
        plan = request.plan;
        if (request.adapter.is_direct()) {
            make_arrays(device, queries);
        }
    }

    const Queue queue;
    Plan plan;
    DeviceBatch batch; ///< Empty if the host would have to convert the queries.

private:
    void make_arrays(const Device& device, std::span<const Column> queries) {
        std::size_t bytes = plan.masks.size();
        std::ranges::for_each(plan.outputs, [&](const Output& out) { bytes += out.type.bytes(); });
        const std::size_t repeats = std::clamp<std::size_t>(
            most_answer_bytes / bytes / distinct_queries, 1, device.info().compute_units);
        batch.count = batch.input_count = repeats * distinct_queries;
        const auto add = [&](std::size_t width) {
            return buffers_.emplace_back(device.make_buffer(batch.count * width)).get();
        };
        for (const Column& column : queries) {
            batch.inputs.push_back({add(column.type().bytes())});
            fill(batch.inputs.back().values, column.bytes(), repeats);
        }
        for (const Output& output : plan.outputs) {
            batch.outputs.push_back(add(output.type.bytes()));
        }
        batch.masks.resize(plan.masks.size());
        std::ranges::generate(batch.masks, [&] { return add(1); });
    }

    void fill(cl_mem buffer, std::span<const std::byte> part, std::size_t repeats) const {
        wait_for(write_buffer(queue.get(), buffer, 0, part.size(), part.data()).get());
        for (std::size_t done = 1; done < repeats; done *= 2) {
            enqueue("repeat its queries", {}, clEnqueueCopyBuffer, queue.get(), buffer, buffer,
                    std::size_t{0}, done * part.size(),
                    std::min(done, repeats - done) * part.size());
        }
    }

    std::vector<Buffer> buffers_;
};

std::string trial_key(const TableLayout& layout) {
    return fmt::format("{} axes, {} words, {}, {}, {}", layout.nodes.axes.size(),
                       layout.nodes.node_words, to_string(layout.data().definition.method),
                       layout.describe(), std::bit_width(layout.bytes));
}

double lookups_per_second(const Launcher& launcher, const Load& load) {
    const auto time_one = [&] {
        return seconds_to_finish(load.queue.get(), [&] {
            launcher.enqueue(load.plan, load.batch, load.queue.get(), {});
        });
    };
    time_one(); // It compiles.
    return static_cast<double>(load.batch.count) / best_within(0.005, time_one);
}

} // namespace

std::optional<std::size_t> grid_to_try(const std::vector<TableLayout>& layouts) {
    std::size_t all_bytes = 0;
    std::ranges::for_each(layouts, [&](const TableLayout& layout) { all_bytes += layout.bytes; });
    const auto found = std::ranges::find_if(layouts, [&](const TableLayout& layout) {
        const Method method = layout.data().definition.method;
        return layout.bytes >= least_bytes && 2 * layout.bytes > all_bytes &&
               layout.nodes.axes.size() > 1 && layout.nodes.node_words > 1 &&
               (method == Method::linear || method == Method::tetrahedral);
    });
    return found != layouts.end() ? std::optional<std::size_t>(found - layouts.begin())
                                  : std::nullopt;
}

void try_grid(const Device& device, const TexelRow& row, const std::vector<TableLayout>& layouts,
              std::size_t table, double fetches_per_launch, StorageChoice& choice) {
    std::optional<Load> load;
    const auto rate_under = [&](const StoragePlan& plan) {
        return kept_rate(device, plan, trial_key(layouts[table]), [&] {
            if (!load) {
                load.emplace(device, layouts[table].table, table);
            }
            const TexelStore store(device, plan, row);
            return lookups_per_second(Launcher(device, store, layouts, {}, fetches_per_launch),
                                      *load);
        });
    };
    if (choice.plans.size() > 1 &&
        rate_under(choice.plans[1]) > rate_under(choice.plans[0]) * storage_margin) {
        std::swap(choice.plans[0], choice.plans[1]);
    }
}

} // namespace texeldb::detail
