#pragma once

#include "storage/store.hpp"

namespace texeldb::detail {

struct StorageChoice {
    std::vector<StoragePlan> plans; ///< The best, then the rest in the order of `all_storages`.
    /// Under the best, but no more than from beyond a first-level cache; 0 if nothing was measured.
    double fetches_per_second = 0;
    std::string reason{};
};

/// What `measure` gave for this device, storage and `subject`, now or in an earlier run.
/// 0 if it fails.
double kept_rate(const Device& device, const StoragePlan& plan, const std::string& subject,
                 const std::function<double()>& measure);

/// Finds the best of the storages that fit by a short measurement, which is kept for later runs.
StorageChoice choose_storage(const Device& device, std::size_t texels, bool as_floats,
                             std::size_t image_width);

} // namespace texeldb::detail
