#pragma once

#include "api/own_kernels.hpp"
#include "host/evaluator.hpp"
#include "run/streamer.hpp"

#include <texeldb/database.hpp>

namespace texeldb::detail {

/// A pack's tables, loaded on a device.
class Loaded {
public:
    Loaded(Device on, const Pack& pack, const Options& asked);

    const Device device;
    std::vector<TableLayout> layouts;
    std::string storage_reason;
    std::optional<TexelStore> store;
    std::shared_ptr<PinnedMemory> pinned;
    std::optional<Launcher> launcher;
    std::optional<Streamer> streamer;
    std::optional<OwnKernels> own_kernels;
};

/// Without a device, for a typical GPU.
LayoutOptions layout_options(const Pack& pack, const Tuning& tuning,
                             const Device* device = nullptr);

/// What a `Database` and its tables share.
class Engine {
public:
    Engine(Pack pack, const Options& options);

    [[nodiscard]] const Pack& pack() const { return pack_; }
    [[nodiscard]] const DeviceInfo& device_info() const;
    [[nodiscard]] std::string describe() const;
    [[nodiscard]] const HostEvaluator& host() const { return host_; }
    /// Null on the host.
    [[nodiscard]] const Loaded* loaded() const { return loaded_.get(); }
    /// Throws on the host: `what` needs a device.
    [[nodiscard]] const Loaded& require_device(std::string_view what) const;
    [[nodiscard]] const Header& header() const;

    /// Why the device cannot run the plan, so that the host must; empty if it can.
    [[nodiscard]] std::string needs_host(const Plan& plan, std::size_t longest_bag) const;
    /// Gives what `Result::note` says.
    [[nodiscard]] std::string run(const Request& request, const HostBatch& batch) const;

private:
    void open_best_device(const Options& options);

    Pack pack_;
    HostEvaluator host_;
    std::unique_ptr<Loaded> loaded_;
    std::string device_reason_;
    mutable std::once_flag header_made_;
    mutable Header header_;
};

} // namespace texeldb::detail
