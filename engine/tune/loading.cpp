#include "tune/loading.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
#include "device/discover.hpp"
#include "layout/texels.hpp"
#include "probe/budget.hpp"
#include "tune/grid_trial.hpp"
#include "tune/vetting.hpp"
#include "tune/winners.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// Without a measurement, a guess that even a small card meets.
double fetches_per_launch(const Device& device, double measured_rate, const Options& options) {
    const double rate = measured_rate > 0 ? measured_rate / 2 : 5e7 * device.info().compute_units;
    return rate * options.launch_budget.count();
}

bool can_compute(const Device& device, const TableLayout& grid) {
    return device.info().fp64 || grid.data().real_type() != Type::float64;
}

StorageChoice storages_to_try(const Device& device, const TexelRow& row,
                              const std::vector<TableLayout>& layouts, const Options& options,
                              const std::optional<Candidate>& winner) {
    // An image's format and width are in the header, so a portable one must suit any later data.
    const bool as_floats = !options.portable && row.may_survive_as_floats();
    const std::size_t width = options.portable && options.image_width == 0
                                  ? std::min<std::size_t>(8192, device.info().max_image_width)
                                  : options.image_width;
    const Storage wanted = wanted_storage(options);
    if (wanted != Storage::automatic) {
        return {{StoragePlan::make(wanted, row.texels(), as_floats, width, device.info())},
                0,
                options.storage == wanted ? "as asked" : "as TEXELDB_STORAGE asks"};
    }
    StorageChoice choice = choose_storage(device, row.texels(), as_floats, width);
    const auto tuned =
        std::ranges::find(choice.plans, winner ? winner->storage : wanted, &StoragePlan::storage);
    if (tuned != choice.plans.end()) {
        std::rotate(choice.plans.begin(), tuned, tuned + 1);
        choice.reason = "as tuned";
    } else if (const auto grid = grid_to_try(layouts);
               grid && device.is_gpu() && can_compute(device, layouts[*grid])) {
        try_grid(device, row, layouts, *grid,
                 fetches_per_launch(device, choice.fetches_per_second, options), choice);
    }
    return choice;
}

LayoutOptions layout_for(const Device& device, const std::vector<Table>& tables,
                         const Tuning& tuning, bool portable) {
    // Every cache holds a small pack, however it is laid out, so there is no need to measure.
    constexpr std::size_t small_pack = 128 << 10;
    LayoutOptions options{
        .grid_layout = tuning.grid_layout, .for_gpu = device.is_gpu(), .portable = portable};
    if (tuning.cache_bytes != 0 || plain_bytes(tables) > small_pack) {
        options.cache_bytes = tuning.cache_bytes != 0 ? tuning.cache_bytes : cache_budget(device);
    }
    return options;
}

} // namespace

bool names_device(const Options& options) {
    return options.queue != nullptr || !device_wish(options.device).empty();
}

Storage wanted_storage(const Options& options) {
    const std::string named = os::environment("TEXELDB_STORAGE");
    if (options.storage != Storage::automatic || named.empty()) {
        return options.storage;
    }
    return at_place("TEXELDB_STORAGE", [&] { return parse_storage(named); });
}

std::unique_ptr<DeviceTables> load_tables(const std::shared_ptr<const Device>& device,
                                          const Pack& pack, const Options& asked,
                                          std::string& reason) {
    const std::vector<Table>& tables = pack.tables();
    const auto winner = asked.use_tuned ? load_winner(device->info(), tables) : std::nullopt;
    const Options options = winner ? with_winner(asked, *winner) : asked;
    const LayoutOptions layout = layout_for(*device, tables, options.tuning, options.portable);
    const Texels texels(tables, layout);
    const StorageChoice choice =
        storages_to_try(*device, texels.row, texels.layouts, options, winner);
    reason = choice.reason;
    const bool is_automatic = wanted_storage(asked) == Storage::automatic;
    std::exception_ptr failure;
    for (const StoragePlan& plan : choice.plans) {
        try {
            auto loaded = std::make_unique<DeviceTables>(
                device, layout, texels.layouts, TexelStore(*device, plan, texels.row),
                options.tuning, fetches_per_launch(*device, choice.fetches_per_second, options));
            if (is_automatic) {
                vet(pack, *loaded);
            }
            if (is_automatic && !names_device(asked)) {
                loaded->router = std::make_shared<Router>(*device);
            }
            return loaded;
        } catch (const Error& error) {
            // Wrong answers tell more of a device than its having no room.
            const bool is_wrong = dynamic_cast<const WrongAnswers*>(&error) != nullptr;
            failure = failure && !is_wrong ? failure : std::current_exception();
            reason = fmt::format("since '{}' failed: {}", to_string(plan.storage), error.what());
        }
    }
    std::rethrow_exception(failure);
}

} // namespace texeldb::detail
