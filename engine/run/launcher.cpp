#include "run/launcher.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// As many as the arguments leave room for, after the inputs and a few others.
std::size_t outputs_per_kernel(const Plan& plan) {
    return std::min<std::size_t>(40, most_inputs + 18 - plan.inputs.size());
}

/// Work-items are counted in 32 bits, and a query may have eight.
constexpr std::size_t most_per_launch = std::size_t{1} << 27;

/// A statement's literals are in its kernel, so a service can meet any number of plans.
constexpr std::size_t usual_kept_kernels = 128;

} // namespace

/// The kernel for some of a plan's outputs.
struct Launcher::Part {
    Kernel kernel;
    LaunchShape shape;
    std::size_t fetches_per_input = 0;
    std::size_t first_output = 0;
    std::size_t outputs = 0;
    std::vector<std::size_t> masks; ///< Their numbers in the whole plan.
};

struct Launcher::Compiled {
    /// Held while building, and from a kernel's first argument until it is enqueued.
    std::mutex mutex;
    std::vector<Part> parts;
};

bool can_fault(const Plan& plan) {
    return plan.bags &&
           (plan.bags->offsets || std::ranges::any_of(plan.outputs, [&](const Output& output) {
                const Type source = plan.nodes[output.node].type.element;
                return plan.bags->reduction == Reduction::sum && size_of(source) == 8 &&
                       is_integer(output.type.element);
            }));
}

Launcher::Launcher(const Device& device, const TexelStore& store,
                   const std::vector<TableLayout>& layouts, const Tuning& tuning,
                   double fetches_per_launch)
    : device_(device), tables_(store.memory()), layouts_(layouts),
      target_{store.plan().source(),
              device.is_gpu(),
              device.info().max_work_group_size,
              device.info().local_memory_bytes,
              tuning,
              is_nvidia(device.info()) && sizeof(void*) == 8,
              device.info().compute_units,
              store.plan().can_prefetch() && is_pocl_cpu(device.info()),
              is_llvmpipe(device.info())},
      fetches_per_launch_(fetches_per_launch),
      compiled_(tuning.kept_kernels != 0 ? tuning.kept_kernels : usual_kept_kernels) {}

Launcher::Part Launcher::compile(const Plan& plan, std::size_t begin, std::size_t end) const {
    const Plan own = plan.with_outputs(begin, end);
    std::vector<std::size_t> masks;
    for (const NodeId node : own.masks) {
        masks.push_back(
            static_cast<std::size_t>(std::ranges::find(plan.masks, node) - plan.masks.begin()));
    }
    // A kernel that needs many registers may allow fewer work-items than the device does.
    for (KernelTarget target = target_;;) {
        const KernelSource source = make_kernel(own, layouts_, target);
        Kernel kernel = device_.build_cached(source.text, KernelSource::name);
        target.most_work_items = std::max<std::size_t>(device_.most_work_items(kernel.get()), 1);
        if (source.shape.group_size <= target.most_work_items ||
            device_.takes_any_required_size()) {
            return {std::move(kernel), source.shape,    source.fetches_per_input, begin,
                    end - begin,       std::move(masks)};
        }
    }
}

void Launcher::set_arrays(const Plan& plan, const Part& part, const DeviceBatch& batch) const {
    ArgumentSetter(part.kernel.get()).add(tables_);
    ArgumentSetter arguments(part.kernel.get(), 3);
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
        arguments.add(batch.inputs[i].values);
        if (plan.inputs[i].nullable) {
            arguments.add(batch.inputs[i].nulls);
        }
    }
    if (plan.statement) {
        arguments.add(batch.known, cl_ulong{batch.position});
    }
    for (std::size_t i = 0; i < part.outputs; ++i) {
        arguments.add(batch.outputs[part.first_output + i]);
    }
    for (const std::size_t mask : part.masks) {
        arguments.add(batch.masks[mask]);
    }
    if (plan.statement) {
        arguments.add(batch.report, cl_ulong{batch.begin}, static_cast<cl_uint>(batch.slots));
    } else if (plan.bags && plan.bags->offsets) {
        arguments.add(cl_ulong{batch.input_count}, batch.faults, batch.offsets);
    } else if (plan.bags) {
        arguments.add(cl_ulong{batch.input_count / batch.count}, batch.faults);
    }
}

std::size_t Launcher::affordable(std::size_t fetches, std::size_t group_size) const {
    return static_cast<std::size_t>(
        std::clamp<double>(fetches_per_launch_ / static_cast<double>(fetches),
                           static_cast<double>(group_size), most_per_launch));
}

Event Launcher::enqueue(const Plan& plan, const DeviceBatch& batch, cl_command_queue queue,
                        std::span<const cl_event> waits) const {
    if (batch.count == 0) {
        return mark(queue, waits);
    }
    const auto kept = compiled_.get(plan.signature(), [] { return std::make_shared<Compiled>(); });
    Compiled& kernels = *kept;
    const std::scoped_lock lock(kernels.mutex);
    const std::size_t part_count =
        divide_up(std::max<std::size_t>(plan.outputs.size(), 1), outputs_per_kernel(plan));
    while (kernels.parts.size() < part_count) {
        const std::size_t begin = kernels.parts.size() * outputs_per_kernel(plan);
        kernels.parts.push_back(
            compile(plan, begin, std::min(plan.outputs.size(), begin + outputs_per_kernel(plan))));
    }

    const std::size_t inputs_per_answer =
        plan.bags ? std::max<std::size_t>(batch.input_count / batch.count, 1) : 1;
    const std::size_t tuned =
        target_.tuning.chunk_queries != 0 ? target_.tuning.chunk_queries : most_per_launch;
    Event last;
    for (const Part& part : kernels.parts) {
        set_arrays(plan, part, batch);
        const std::size_t step = std::min(
            tuned, affordable(part.fetches_per_input * inputs_per_answer, part.shape.group_size));
        for (std::size_t first = 0; first < batch.count; first += step) {
            const std::size_t count = std::min(step, batch.count - first);
            ArgumentSetter(part.kernel.get(), 1)
                .add(cl_ulong{batch.begin + first}, static_cast<cl_uint>(count));
            cl_event before = last.get();
            last = launch(queue, part.kernel.get(), part.shape.global_size(count),
                          part.shape.group_size,
                          before != nullptr ? std::span<const cl_event>(&before, 1) : waits);
            // Launches that a driver sends together share one watchdog's patience.
            flush(queue);
        }
    }
    return last;
}

} // namespace texeldb::detail
