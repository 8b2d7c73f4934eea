#include "api/engine.hpp"

#include "base/fail.hpp"
#include "device/discover.hpp"
#include "layout/texels.hpp"
#include "tune/loading.hpp"
#include "tune/vetting.hpp"

#include <texeldb/threads.hpp>

#include <atomic>
#include <cstdio>

namespace texeldb::detail {

Engine::Engine(Pack pack, const Options& options)
    : portable_(options.portable),
      may_change_storage_(wanted_storage(options) == Storage::automatic) {
    (void)thread_limit();
    if (!(options.launch_budget.count() > 0)) {
        fail(ErrorKind::usage, "launch_budget is {} seconds, but must be above 0",
             options.launch_budget.count());
    }
    std::unique_ptr<DeviceTables> loaded;
    const auto try_loading = [&](const std::shared_ptr<const Device>& device) -> std::string {
        try {
            loaded = load_tables(device, pack, options, why_storage_);
            return {};
        } catch (const WrongAnswers& wrong) {
            return fmt::format("it answers wrongly: {}", wrong.what());
        }
    };
    const OpenedDevice opened = open_device(options.queue, options.device, try_loading);
    device_ = opened.device;
    why_device_ = opened.reason;
    if (device_ && device_info().backend == Backend::opencl) {
        own_kernels_.emplace(*device_);
    }
    executor_ = std::make_shared<Executor>(std::move(pack), std::move(loaded), opened.reason);

    if (options.log) {
        options.log(describe());
    } else if (!names_device(options) && device_info().kind >= DeviceKind::cpu) {
        if (static std::atomic_flag has_said; !has_said.test_and_set()) {
            std::fputs(fmt::format("texeldb: {}\n", describe()).c_str(), stderr);
        }
    }
}

const DeviceInfo& Engine::device_info() const {
    static const DeviceInfo host{.name = "host", .fp64 = true};
    return device_ ? device_->info() : host;
}

std::shared_ptr<const Executor> Engine::executor() const {
    const std::scoped_lock lock(executor_mutex_);
    return executor_;
}

std::string Engine::describe() const {
    const std::shared_ptr<const Executor> now = executor();
    if (now->tables() == nullptr) {
        return fmt::format("device: host, without OpenCL ({}); storage: host memory",
                           now->why_host());
    }
    return fmt::format("device: {} ({}; {}); storage: {}, {}{}", device_info().name,
                       to_string(device_info().kind), why_device_,
                       now->tables()->store.plan().describe(), why_storage_,
                       now->tables()->router ? "; small batches: host" : "");
}

void Engine::refuse_under_cuda(std::string_view what) const {
    if (!own_kernels_) {
        fail(ErrorKind::usage,
             "{} needs a database that is open under OpenCL; a CUDA kernel takes the header of "
             "`texeldb header --language cuda` and the bytes of `texeldb texels`",
             what);
    }
}

std::shared_ptr<const Header> Engine::header() const {
    const std::scoped_lock lock(update_mutex_);
    if (device_) {
        refuse_under_cuda("\"texeldb.cl\"");
    }
    if (!header_) {
        const DeviceTables* const tables = executor_->tables();
        header_ = std::make_shared<Header>(
            tables != nullptr
                ? make_header(tables->layouts, tables->store.plan().source(), device_info().fp64)
                : make_header(Texels(executor_->pack().tables(), {.portable = portable_}).layouts,
                              StoragePlan{}.source(), true));
    }
    return header_;
}

const opencl::OwnKernels& Engine::own_kernels(std::string_view what) const {
    (void)executor()->require_device(what);
    refuse_under_cuda(what);
    return *own_kernels_;
}

cl_program Engine::build(std::string_view source, const BuildOptions& options) const {
    return own_kernels("building a kernel").build(source, options, *header());
}

void Engine::bind(cl_kernel kernel, unsigned argument) const {
    const std::scoped_lock lock(update_mutex_);
    const opencl::OwnKernels& kernels = own_kernels("binding a kernel");
    kernels.bind(kernel, argument, *header(), executor_->tables()->store.memory());
}

} // namespace texeldb::detail
