#include "device/opencl/bound_kernels.hpp"

#include "device/opencl/calls.hpp"

#include <map>
#include <mutex>

namespace texeldb::detail::opencl::bound_kernels {
namespace {

struct Binding {
    const Device* owner = nullptr;
    Buffer tables;
};

struct BoundKernel {
    cl::Kernel held;
    std::map<unsigned, Binding> arguments{};
};

struct Ledger {
    std::mutex mutex;
    std::map<cl_kernel, BoundKernel> kernels;

    void drop_released() {
        std::erase_if(kernels, [](const auto& entry) {
            return query<cl_uint>(clGetKernelInfo, entry.first, CL_KERNEL_REFERENCE_COUNT) == 1;
        });
    }
};

Ledger& ledger() {
    static auto* const only = new Ledger; // A database may close as the process ends.
    return *only;
}

} // namespace

void bind(const Device& owner, cl_kernel kernel, unsigned argument, const Buffer& tables) {
    const std::scoped_lock lock(ledger().mutex);
    ledger().drop_released();
    set_argument(kernel, argument, tables.get());
    const auto entry = ledger().kernels.try_emplace(kernel, BoundKernel{cl::Kernel(kernel, true)});
    entry.first->second.arguments[argument] = {&owner, tables};
}

void move(const Buffer& from, const Buffer& to) {
    const std::scoped_lock lock(ledger().mutex);
    ledger().drop_released();
    for (auto& [kernel, bound] : ledger().kernels) {
        for (auto& [argument, binding] : bound.arguments) {
            if (binding.tables == from) {
                set_argument(kernel, argument, to.get());
                binding.tables = to;
            }
        }
    }
}

void forget(const Device& owner) {
    const std::scoped_lock lock(ledger().mutex);
    for (auto& [kernel, bound] : ledger().kernels) {
        std::erase_if(bound.arguments,
                      [&](const auto& each) { return each.second.owner == &owner; });
    }
    std::erase_if(ledger().kernels, [](const auto& each) { return each.second.arguments.empty(); });
}

} // namespace texeldb::detail::opencl::bound_kernels
