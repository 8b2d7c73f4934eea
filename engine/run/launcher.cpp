#include "run/launcher.hpp"

#include <texeldb/error.hpp>

#include <algorithm>
#include <numeric>

namespace texeldb::detail {
namespace {

/// The arguments that are left for arrays and their masks, in pairs.
std::size_t most_arrays(const Device& device) {
    constexpr std::size_t other_arguments = 12;
    return (std::min<std::size_t>(device.most_arguments(), 128) - other_arguments) / 2;
}

/// Work-items are counted in 32 bits, and a query may have eight.
constexpr std::size_t most_per_launch = std::size_t{1} << 27;

/// A statement's literals are in its kernel, so a service can meet any number of plans.
std::size_t kept_kernels(const Tuning& tuning) {
    return tuning.kept_kernels != 0 ? tuning.kept_kernels : 128;
}

/// PoCL 7 loses a spline's weights across barriers, and no CPU gains by fetching together.
Tuning safe_on(const DeviceInfo& device, Tuning tuning) {
    if (is_pocl_cpu(device) && !device.driver.starts_with("3.")) {
        tuning.cooperative = false;
    }
    return tuning;
}

} // namespace

std::size_t most_inputs(const Device& device) { return most_arrays(device) * 7 / 10; }

Launcher::Launcher(const Device& device, const TexelStore& store,
                   const std::vector<TableLayout>& layouts, const Tuning& tuning,
                   double fetches_per_launch)
    : device_(device), tables_(store.memory()), layouts_(layouts),
      target_{store.plan().source(device.info().backend),
              device.is_gpu(),
              device.info().max_work_group_size,
              device.info().local_memory_bytes,
              safe_on(device.info(), tuning),
              is_nvidia(device.info()) && sizeof(void*) == 8,
              device.info().compute_units,
              store.plan().can_prefetch() && is_pocl_cpu(device.info()),
              is_llvmpipe(device.info()),
              device.has_long_atomics()},
      fetches_per_launch_(fetches_per_launch),
      parts_(std::make_shared<PartsByPlan>(kept_kernels(tuning))),
      kernels_(std::make_shared<KernelsByText>(kept_kernels(tuning))) {}

Launcher::Launcher(const Launcher& earlier, const TexelStore& store,
                   const std::vector<TableLayout>& layouts, bool same_text)
    : Launcher(earlier.device_, store, layouts, earlier.target_.tuning,
               earlier.fetches_per_launch_) {
    kernels_ = earlier.kernels_;
    if (same_text) {
        parts_ = earlier.parts_;
    }
}

std::shared_ptr<const Kernel> Launcher::build(const std::string& source, const char* name) const {
    using Built = Lazy<std::shared_ptr<const Kernel>>;
    const auto built = kernels_->get(name + source, [] { return std::make_shared<Built>(); });
    // Holding the entry shows the cache that a plan still uses it.
    return {built, built->get([&] { return device_.build(source, name); }).get()};
}

Launcher::Part Launcher::compile(const Plan& plan, std::size_t begin, std::size_t end) const {
    const Plan own = plan.with_outputs(begin, end);
    std::vector<std::size_t> written(end - begin);
    std::iota(written.begin(), written.end(), begin);
    for (const NodeId node : own.masks) {
        written.push_back(plan.mask_array(
            static_cast<std::size_t>(std::ranges::find(plan.masks, node) - plan.masks.begin())));
    }
    std::exception_ptr refusal;
    for (KernelTarget target = target_;;) {
        const KernelSource source = make_kernel(own, layouts_, target);
        try {
            std::shared_ptr<const Kernel> kernel = build(source.text, KernelSource::name);
            target.most_work_items = std::max<std::size_t>(kernel->most_work_items(), 1);
            if (source.shape.group_size <= target.most_work_items ||
                device_.takes_any_required_size()) {
                return {std::move(kernel), source.shape, source.fetches_per_input,
                        std::move(written)};
            }
        } catch (const Error& error) {
            // A phone's compiler refuses a work-group that it lacks the registers for.
            refusal = refusal ? refusal : std::current_exception();
            if (error.kind() != ErrorKind::build || source.shape.group_size <= 16) {
                std::rethrow_exception(refusal);
            }
            target.most_work_items = source.shape.group_size / 4;
        }
    }
}

std::vector<Launcher::Part> Launcher::compile(const Plan& plan) const {
    std::vector<Part> parts;
    const std::size_t outputs = plan.outputs.size();
    const std::size_t step = std::min<std::size_t>(40, most_arrays(device_) - plan.inputs.size());
    for (std::size_t begin = 0; begin < outputs || parts.empty(); begin += step) {
        parts.push_back(compile(plan, begin, std::min(outputs, begin + step)));
    }
    return parts;
}

/// As `KernelSource` lists them, but for the two that say which answers a launch takes.
std::vector<Kernel::Argument> Launcher::arguments_for(const Plan& plan, const Part& part,
                                                      const DeviceBatch& batch) const {
    constexpr std::size_t most_others = 10;
    std::vector<Kernel::Argument> all;
    all.reserve(2 * plan.inputs.size() + part.written.size() + most_others);
    all.insert(all.end(), {tables_, {}, {}});
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
        all.emplace_back(batch.inputs[i].values);
        if (plan.inputs[i].nullable) {
            all.emplace_back(batch.inputs[i].nulls);
        }
    }
    if (plan.statement) {
        all.insert(all.end(), {batch.bindings, batch.position});
    }
    for (const std::size_t array : part.written) {
        all.emplace_back(batch.written[array]);
    }
    if (takes_report(plan)) {
        all.insert(all.end(), {batch.report, std::uint64_t{batch.begin},
                               static_cast<std::uint32_t>(batch.slots)});
    }
    if (plan.bags && plan.bags->offsets) {
        all.insert(all.end(), {std::uint64_t{batch.ids}, batch.offsets});
    } else if (plan.bags) {
        all.emplace_back(std::uint64_t{batch.ids_per_answer});
    }
    return all;
}

std::size_t Launcher::affordable(std::size_t fetches, std::size_t group_size) const {
    return static_cast<std::size_t>(
        std::clamp<double>(fetches_per_launch_ / static_cast<double>(fetches),
                           static_cast<double>(group_size), most_per_launch));
}

void Launcher::launch_items(const Kernel& kernel, std::size_t items, std::size_t group_size,
                            std::size_t fetches, std::vector<Kernel::Argument> arguments,
                            Stream& stream) const {
    const std::size_t step = round_up(affordable(fetches, group_size), group_size);
    for (std::size_t first = 0; first < items; first += step) {
        arguments[0] = std::uint64_t{first};
        stream.launch(kernel, round_up(std::min(step, items - first), group_size), group_size,
                      arguments);
    }
}

void Launcher::launch(const Routine& routine, const DeviceBatch& batch, Stream& stream) const {
    const Plan& plan = routine.plan;
    const auto parts = parts_->get(routine.signature(),
                                   [] { return std::make_shared<Lazy<std::vector<Part>>>(); });
    const std::size_t tuned =
        target_.tuning.chunk_queries != 0 ? target_.tuning.chunk_queries : most_per_launch;
    for (const Part& part : parts->get([&] { return compile(plan); })) {
        std::vector<Kernel::Argument> arguments = arguments_for(plan, part, batch);
        const std::size_t fetches =
            part.fetches_per_input * std::max<std::size_t>(batch.ids_per_answer, 1);
        const std::size_t step = std::min(tuned, affordable(fetches, part.shape.group_size));
        for (std::size_t first = 0; first < batch.count; first += step) {
            const std::size_t count = std::min(step, batch.count - first);
            arguments[1] = std::uint64_t{batch.begin + first};
            arguments[2] = static_cast<std::uint32_t>(count);
            stream.launch(*part.kernel, part.shape.global_size(count), part.shape.group_size,
                          arguments);
        }
    }
}

} // namespace texeldb::detail
