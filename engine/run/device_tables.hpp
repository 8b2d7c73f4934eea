#pragma once

#include "run/group_finisher.hpp"
#include "run/router.hpp"
#include "run/staging_ring.hpp"
#include "run/workspace.hpp"

namespace texeldb::detail {

/// A pack's tables on a device, and the means to launch plans on them.
struct DeviceTables {
    DeviceTables(std::shared_ptr<const Device> its_device, const LayoutOptions& its_options,
                 std::vector<TableLayout> its_layouts, TexelStore its_store, const Tuning& tuning,
                 double fetches_per_launch)
        : device(std::move(its_device)), options(its_options), layouts(std::move(its_layouts)),
          store(std::move(its_store)),
          launcher(*device, store, layouts, tuning, fetches_per_launch),
          ring(std::make_shared<StagingRing>(*device, tuning.chunk_queries)) {}

    /// Tables that replace the earlier ones, whose kernels and working memory they share.
    DeviceTables(const DeviceTables& earlier, std::vector<TableLayout> its_layouts,
                 TexelStore its_store, bool same_text)
        : device(earlier.device), options(earlier.options), layouts(std::move(its_layouts)),
          store(std::move(its_store)), launcher(earlier.launcher, store, layouts, same_text),
          ring(earlier.ring), router(earlier.router), workspace(earlier.workspace) {}

    const std::shared_ptr<const Device> device;
    const LayoutOptions options;
    const std::vector<TableLayout> layouts;
    const TexelStore store;
    const Launcher launcher;
    const std::shared_ptr<const StagingRing> ring;
    std::shared_ptr<const Router> router; ///< Null if every batch is to run on the device.
    const std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>(); ///< Of lookups.

    /// These compile kernels when they are first asked for.
    [[nodiscard]] const Compactor& compactor() const {
        return compactor_.get([&] { return Compactor(launcher); });
    }
    [[nodiscard]] const GroupFinisher& finisher() const {
        return finisher_.get([&] { return GroupFinisher(launcher, compactor()); });
    }

private:
    Lazy<Compactor> compactor_;
    Lazy<GroupFinisher> finisher_;
};

} // namespace texeldb::detail
