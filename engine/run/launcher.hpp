#pragma once

#include "base/recent_cache.hpp"
#include "codegen/kernel.hpp"
#include "storage/store.hpp"

namespace texeldb::detail {

/// A plan's arrays and the memory for its answers, all on the device.
struct DeviceBatch {
    struct Input {
        cl_mem values = nullptr;
        cl_mem nulls = nullptr;
    };

    std::vector<Input> inputs{};
    std::vector<cl_mem> outputs{};
    std::vector<cl_mem> masks{};
    std::size_t count = 0; ///< Of answers.
    std::size_t input_count = 0;
    cl_mem offsets = nullptr;
    cl_mem faults = nullptr; ///< Only if `can_fault`.

    // For a statement.
    std::size_t begin = 0;      ///< Its `count` rows start at this index of the arrays.
    std::uint64_t position = 0; ///< Of index 0.
    cl_mem known = nullptr;
    cl_mem report = nullptr;
    std::size_t slots = 0;
};

/// The first bag with each `BagFault`, or `no_row`.
using BagFaults = std::array<std::uint32_t, bag_fault_count>;
inline constexpr BagFaults no_faults{no_row, no_row, no_row};

/// Whether the plan's kernel can find something wrong with the data.
bool can_fault(const Plan& plan);

/// A kernel is promised only 1024 bytes of arguments, and an array may bring a mask.
inline constexpr std::size_t most_inputs = 40;

/// Turns plans into kernels, keeps those of recent plans, and enqueues them. Any number of threads
/// may use it.
class Launcher {
public:
    /// `fetches_per_launch` keeps each launch short.
    Launcher(const Device& device, const TexelStore& store, const std::vector<TableLayout>& layouts,
             const Tuning& tuning, double fetches_per_launch);

    /// Gives the event of the last launch, which follows all the others and is flushed.
    Event enqueue(const Plan& plan, const DeviceBatch& batch, cl_command_queue queue,
                  std::span<const cl_event> waits) const;

    [[nodiscard]] const KernelTarget& target() const { return target_; }
    /// How many work-items a launch may have if each makes that many fetches.
    [[nodiscard]] std::size_t affordable(std::size_t fetches, std::size_t group_size) const;

private:
    struct Part;
    struct Compiled;

    [[nodiscard]] Part compile(const Plan& plan, std::size_t begin, std::size_t end) const;
    void set_arrays(const Plan& plan, const Part& part, const DeviceBatch& batch) const;

    const Device& device_;
    cl_mem tables_;
    const std::vector<TableLayout>& layouts_;
    KernelTarget target_;
    double fetches_per_launch_;
    mutable RecentCache<std::string, Compiled> compiled_;
};

} // namespace texeldb::detail
