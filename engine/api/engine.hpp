#pragma once

#include "accessors/header.hpp"
#include "device/opencl/own_kernels.hpp"
#include "run/executor.hpp"

#include <texeldb/database.hpp>

namespace texeldb::detail {

/// What a `Database` and its tables share. Making one chooses a device, and loads the tables there.
class Engine {
public:
    Engine(Pack pack, const Options& options);

    [[nodiscard]] const std::shared_ptr<const Executor>& executor() const { return executor_; }
    [[nodiscard]] const Pack& pack() const { return executor_->pack(); }
    /// These two are null on the host.
    [[nodiscard]] const DeviceTables* tables() const { return executor_->tables(); }
    [[nodiscard]] const std::shared_ptr<const Device>& device() const { return device_; }
    [[nodiscard]] const DeviceInfo& device_info() const;
    [[nodiscard]] const std::string& describe() const { return description_; }
    [[nodiscard]] const Header& header() const;
    /// Throws on the host: `what` needs a device.
    [[nodiscard]] const opencl::OwnKernels& own_kernels(std::string_view what) const;

private:
    std::shared_ptr<const Device> device_;
    std::shared_ptr<const Executor> executor_;
    std::string description_;
    std::optional<opencl::OwnKernels> own_kernels_;
    Lazy<Header> header_;
};

} // namespace texeldb::detail
