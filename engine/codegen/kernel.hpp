#pragma once

#include "layout/layout.hpp"
#include "plan/plan.hpp"

namespace texeldb::detail {

/// What a batch kernel is written for.
struct KernelTarget {
    std::string storage_source;
    bool is_gpu = false;
    std::size_t most_work_items = 0;
    std::size_t local_bytes = 0;
    Tuning tuning{};
    bool takes_ptx = false;
    std::size_t compute_units = 1;
    /// Whether the storage can prefetch and the device runs one work-item at a time.
    bool looks_ahead = false;
    /// Mesa's llvmpipe silently ends a work-item's loops after 65,535 turns in all, and the idle
    /// lanes of a work-group that does not fill its vectors can use them up.
    bool limits_loops = false;
    bool has_long_atomics = false;
};

struct LaunchShape {
    std::size_t group_size = 0;
    std::size_t lanes = 1;    ///< Work-items that share a query or a bag.
    bool splits_rows = false; ///< Whether a bag's lanes share out the texels of a row, not the ids.
    std::size_t queries_per_item = 1;
    bool cooperative = false; ///< Whether the work-group fetches a grid's corners together.
    bool looks_ahead = false; ///< See `LookAheadStage`.
    bool loops = false; ///< Whether a work-item's queries are consecutive, and taken in a loop,
    bool vectorised = false; ///< and whether several at a time.

    /// A group sink shares the rows out among however many work-groups there are.
    std::size_t most_groups = ~std::size_t{0};
    std::size_t longest_bag = 0;
    std::size_t accumulator_bytes = 0; ///< The local memory that it may use.
    bool adds_longs = false;           ///< Whether it has an atomic addition of 64 bits.
    bool peeks_at_keys = false;        ///< Whether it may read a word that others set atomically.

    [[nodiscard]] std::size_t global_size(std::size_t count) const {
        return std::min(divide_up(count, group_size / lanes * queries_per_item), most_groups) *
               group_size;
    }
};

/// Its arguments are, in order:
///
///     the tables, u64 first answer, u32 count of answers,
///     for each input its values and, if it is nullable, its nulls,
///     for a statement: `bindings`, u64 position of index 0,
///     each output, each mask,
///     if it `takes_report`: `report`, u64 index that its faults count from, u32 slots,
///     for fixed bags: u64 length; for ragged: u64 count of ids, offsets.
struct KernelSource {
    static constexpr const char* name = "texeldb_batch";

    std::string text;
    LaunchShape shape;
    std::size_t fetches_per_input = 0; ///< Roughly; it bounds how much one launch may take on.
};

/// The same for a plan and for each of its parts.
inline bool takes_report(const Plan& plan) {
    return plan.groups || plan.reporting.checks + plan.reporting.joins != 0 || plan.bags;
}

/// Longer bags are left to the host.
std::size_t longest_bag(const Plan& plan, const KernelTarget& target);

KernelSource make_kernel(const Plan& plan, const std::vector<TableLayout>& layouts,
                         const KernelTarget& target);

} // namespace texeldb::detail
