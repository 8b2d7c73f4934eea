#pragma once

#include "base/lazy.hpp"
#include "base/recent_cache.hpp"
#include "codegen/kernel.hpp"
#include "run/routine.hpp"
#include "storage/store.hpp"

namespace texeldb::detail {

/// A plan's arrays and the memory for its answers, all on the device.
struct DeviceBatch {
    struct Input {
        Buffer values{};
        Buffer nulls{};
    };

    std::vector<Input> inputs{};
    std::vector<Buffer> written{}; ///< As `Plan::row_bytes` lists them.
    std::size_t begin = 0;         ///< Its answers start at this index of the arrays.
    std::size_t count = 0;
    std::uint64_t position = 0; ///< Of index 0, among the rows that faults and `rowid` count.

    std::size_t ids_per_answer = 1; ///< For ragged bags, on average.
    std::size_t ids = 0;
    Buffer offsets{};

    Buffer bindings{};
    Buffer report{};
    std::size_t slots = 0;     ///< Of the report, for groups.
    bool is_whole_run = false; ///< As in `Job`.
};

/// How many arrays a kernel may read. Each may bring a mask, and they must leave room for outputs.
std::size_t most_inputs(const Device& device);

/// Turns plans into kernels, keeps those of recent plans, and launches them. Any number of threads
/// may use it.
class Launcher {
public:
    /// `fetches_per_launch` keeps each launch short.
    Launcher(const Device& device, const TexelStore& store, const std::vector<TableLayout>& layouts,
             const Tuning& tuning, double fetches_per_launch);
    /// For tables that replace the earlier ones. It compiles no text that the earlier launcher has,
    /// and with `same_text`, which says that no plan's text can differ, it does not even write it.
    Launcher(const Launcher& earlier, const TexelStore& store,
             const std::vector<TableLayout>& layouts, bool same_text);

    [[nodiscard]] std::shared_ptr<const Kernel> build(const std::string& source,
                                                      const char* name) const;
    void launch(const Routine& routine, const DeviceBatch& batch, Stream& stream) const;
    /// For a kernel that `build` gave, whose work-items each make that many fetches. Its first
    /// argument is filled in with the first work-item of each launch.
    void launch_items(const Kernel& kernel, std::size_t items, std::size_t group_size,
                      std::size_t fetches, std::vector<Kernel::Argument> arguments,
                      Stream& stream) const;

    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] const KernelTarget& target() const { return target_; }

private:
    /// How many work-items a launch may have if each makes that many fetches.
    [[nodiscard]] std::size_t affordable(std::size_t fetches, std::size_t group_size) const;

    /// The kernel for some of a plan's outputs.
    struct Part {
        std::shared_ptr<const Kernel> kernel;
        LaunchShape shape;
        std::size_t fetches_per_input = 0;
        std::vector<std::size_t> written; ///< The places of its arrays among the whole plan's.
    };

    using PartsByPlan = RecentCache<std::string, Lazy<std::vector<Part>>>;
    using KernelsByText = RecentCache<std::string, Lazy<std::shared_ptr<const Kernel>>>;

    [[nodiscard]] std::vector<Part> compile(const Plan& plan) const;
    [[nodiscard]] Part compile(const Plan& plan, std::size_t begin, std::size_t end) const;
    [[nodiscard]] std::vector<Kernel::Argument> arguments_for(const Plan& plan, const Part& part,
                                                              const DeviceBatch& batch) const;

    const Device& device_;
    Buffer tables_;
    const std::vector<TableLayout>& layouts_;
    KernelTarget target_;
    double fetches_per_launch_;
    std::shared_ptr<PartsByPlan> parts_;
    std::shared_ptr<KernelsByText> kernels_;
};

} // namespace texeldb::detail
