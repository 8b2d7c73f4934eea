#pragma once

#include "storage/store.hpp"

namespace texeldb::detail {

struct StorageChoice {
    std::vector<StoragePlan> plans; ///< Best first; the rest are for when it fails.
    /// Under the best, but no more than from beyond a first-level cache; 0 if nothing was measured.
    double fetches_per_second = 0;
    std::string reason;
};

/// Ranks the storages that fit by a short measurement, which is kept for later runs.
StorageChoice choose_storage(const Device& device, const TexelRow& row, std::size_t image_width);

} // namespace texeldb::detail
