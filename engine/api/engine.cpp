#include "api/engine.hpp"

#include "base/fail.hpp"
#include "device/discover.hpp"
#include "layout/texels.hpp"
#include "tune/loading.hpp"

#include <texeldb/threads.hpp>

#include <cstdio>

namespace texeldb::detail {

Engine::Engine(Pack pack, const Options& options) {
    (void)wanted_storage(options); // A misspelt one is an error on the host too.
    (void)thread_limit();
    if (!(options.launch_budget.count() > 0)) {
        fail(ErrorKind::usage, "launch_budget is {} seconds, but must be above 0",
             options.launch_budget.count());
    }
    const OpenedDevice opened = open_device(options.queue, options.device);
    device_ = opened.device;
    std::unique_ptr<DeviceTables> loaded;
    if (device_) {
        std::string why_storage;
        loaded = load_tables(device_, pack.tables(), options, why_storage);
        own_kernels_.emplace(*device_);
        description_ = fmt::format("device: {} ({}; {}); storage: {}, {}", device_info().name,
                                   to_string(device_info().kind), opened.reason,
                                   loaded->store.plan().describe(), why_storage);
    } else {
        description_ =
            fmt::format("device: host, without OpenCL ({}); storage: host memory", opened.reason);
    }
    executor_ = std::make_shared<Executor>(std::move(pack), std::move(loaded), opened.reason);

    const bool device_was_named = options.queue != nullptr || !device_wish(options.device).empty();
    if (options.log) {
        options.log(describe());
    } else if (!device_was_named && device_info().kind >= DeviceKind::cpu) {
        std::fputs(fmt::format("texeldb: {}\n", describe()).c_str(), stderr);
    }
}

const DeviceInfo& Engine::device_info() const {
    static const DeviceInfo host{.name = "host", .fp64 = true};
    return device_ ? device_->info() : host;
}

const Header& Engine::header() const {
    return header_.get([&] {
        return device_
                   ? make_header(tables()->layouts, tables()->store.plan().source(),
                                 device_info().fp64)
                   : make_header(Texels(pack().tables(), {}).layouts, StoragePlan{}.source(), true);
    });
}

const opencl::OwnKernels& Engine::own_kernels(std::string_view what) const {
    (void)executor_->require_device(what);
    return *own_kernels_;
}

} // namespace texeldb::detail
