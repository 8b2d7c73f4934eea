#include "api/engine.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
#include "base/thread_pool.hpp"
#include "device/discover.hpp"
#include "probe/budget.hpp"
#include "tune/grid_trial.hpp"
#include "tune/storage_choice.hpp"
#include "tune/winners.hpp"

#include <texeldb/threads.hpp>

#include <algorithm>
#include <cstdio>

namespace texeldb::detail {
namespace {

Storage wanted_storage(const Options& options) {
    const std::string named = os::environment("TEXELDB_STORAGE");
    if (options.storage != Storage::automatic || named.empty()) {
        return options.storage;
    }
    return at_place("TEXELDB_STORAGE", [&] { return parse_storage(named); });
}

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
    const Storage wanted = wanted_storage(options);
    if (wanted != Storage::automatic) {
        return {{StoragePlan::make(wanted, row.texels(), row.may_survive_as_floats(),
                                   options.image_width, device.info())},
                0,
                options.storage == wanted ? "as asked" : "as TEXELDB_STORAGE asks"};
    }
    StorageChoice choice = choose_storage(device, row, options.image_width);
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

} // namespace

LayoutOptions layout_options(const Pack& pack, const Tuning& tuning, const Device* device) {
    // Every cache holds a small pack, however it is laid out, so there is no need to measure.
    constexpr std::size_t small_pack = 128 << 10;
    std::size_t cache_bytes = tuning.cache_bytes;
    if (cache_bytes == 0) {
        cache_bytes = device != nullptr && plain_bytes(pack.tables()) > small_pack
                          ? cache_budget(*device)
                          : usual_cache_bytes;
    }
    return {tuning.grid_layout, cache_bytes, device == nullptr || device->is_gpu()};
}

Loaded::Loaded(Device on, const Pack& pack, const Options& asked) : device(std::move(on)) {
    const ThreadPool pool;
    const auto winner = asked.use_tuned ? load_winner(device.info(), pack.tables()) : std::nullopt;
    const Options options = winner ? with_winner(asked, *winner) : asked;
    TexelRow row;
    layouts = lay_out(pack.tables(), layout_options(pack, options.tuning, &device), row);

    StorageChoice choice = storages_to_try(device, row, layouts, options, winner);
    storage_reason = choice.reason;
    for (std::size_t attempt = 0; !store; ++attempt) {
        try {
            store.emplace(device, choice.plans[attempt], row);
        } catch (const Error& error) {
            if (attempt + 1 == choice.plans.size()) {
                throw;
            }
            storage_reason = fmt::format("since '{}' failed: {}",
                                         to_string(choice.plans[attempt].storage), error.what());
        }
    }
    pinned = std::make_shared<PinnedMemory>(device);
    launcher.emplace(device, *store, layouts, options.tuning,
                     fetches_per_launch(device, choice.fetches_per_second, options));
    streamer.emplace(device, *launcher, pinned, options.tuning.chunk_queries);
    own_kernels.emplace(device, *store);
}

Engine::Engine(Pack pack, const Options& options) : pack_(std::move(pack)), host_(pack_.tables()) {
    (void)wanted_storage(options); // A misspelt one is an error on the host too.
    (void)thread_limit();
    if (!(options.launch_budget.count() > 0)) {
        fail(ErrorKind::usage, "launch_budget is {} seconds, but must be above 0",
             options.launch_budget.count());
    }
    const bool device_was_named = options.queue != nullptr || !device_wish(options.device).empty();
    if (options.queue != nullptr) {
        check_not_forked();
        loaded_ = std::make_unique<Loaded>(Device(options.queue), pack_, options);
        device_reason_ = "the application's queue";
    } else {
        open_best_device(options);
    }
    if (options.log) {
        options.log(describe());
    } else if (!device_was_named && device_info().kind >= DeviceKind::cpu) {
        std::fputs(fmt::format("texeldb: {}\n", describe()).c_str(), stderr);
    }
}

void Engine::open_best_device(const Options& options) {
    const std::string wish = device_wish(options.device);
    DeviceList list = wish == "host" ? DeviceList{} : list_devices();
    for (;;) {
        const DeviceChoice choice = choose_device(list, options.device);
        device_reason_ = choice.reason + passed_over(list);
        if (!choice.index) {
            return;
        }
        DeviceInfo& info = list.devices[*choice.index];
        std::optional<Device> device;
        try {
            device.emplace(info);
        } catch (const Error& error) {
            // A driver can list a device that it then cannot open.
            info.unusable = error.what();
            continue;
        }
        loaded_ = std::make_unique<Loaded>(std::move(*device), pack_, options);
        return;
    }
}

const DeviceInfo& Engine::device_info() const {
    static const DeviceInfo host{.name = "host", .fp64 = true};
    return loaded_ ? loaded_->device.info() : host;
}

std::string Engine::describe() const {
    if (!loaded_) {
        return fmt::format("device: host, without OpenCL ({}); storage: host memory",
                           device_reason_);
    }
    return fmt::format("device: {} ({}; {}); storage: {}, {}", device_info().name,
                       to_string(device_info().kind), device_reason_,
                       loaded_->store->plan().describe(), loaded_->storage_reason);
}

const Loaded& Engine::require_device(std::string_view what) const {
    if (!loaded_) {
        fail(ErrorKind::device, "{} needs an OpenCL device, but this database is on the host: {}",
             what, device_reason_);
    }
    check_not_forked();
    return *loaded_;
}

const Header& Engine::header() const {
    std::call_once(header_made_, [&] {
        if (loaded_) {
            header_ =
                make_header(loaded_->layouts, loaded_->store->plan().source(), device_info().fp64);
        } else {
            TexelRow row;
            header_ = make_header(lay_out(pack_.tables(), layout_options(pack_, {}), row),
                                  StoragePlan{}.source(), true);
        }
    });
    return header_;
}

std::string Engine::needs_host(const Plan& plan, std::size_t longest_bag) const {
    if (plan.needs_fp64() && !device_info().fp64) {
        return fmt::format("ran on the host: it computes in float64, and {} has no fp64",
                           device_info().name);
    }
    if (const std::size_t most = detail::longest_bag(plan, loaded_->launcher->target());
        longest_bag > most) {
        return fmt::format("ran on the host: a bag has over {} ids", most);
    }
    return {};
}

std::string Engine::run(const Request& request, const HostBatch& batch) const {
    std::string note = loaded_ ? needs_host(request.plan, batch.longest_bag()) : "";
    if (loaded_ && note.empty()) {
        require_device("a batch").streamer->run(request, batch);
    } else {
        host_.run(request, batch);
    }
    return note;
}

} // namespace texeldb::detail
