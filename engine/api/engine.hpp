#pragma once

#include "accessors/header.hpp"
#include "device/opencl/own_kernels.hpp"
#include "run/executor.hpp"

#include <texeldb/database.hpp>
#include <texeldb/error.hpp>

namespace texeldb::detail {

/// What a `Database` and its tables share. Making one chooses a device, and loads the tables there.
/// Each state of the tables has an executor of its own, which a call holds from start to end.
class Engine {
public:
    Engine(Pack pack, const Options& options);

    [[nodiscard]] std::shared_ptr<const Executor> executor() const;
    /// Null on the host.
    [[nodiscard]] const std::shared_ptr<const Device>& device() const { return device_; }
    [[nodiscard]] const DeviceInfo& device_info() const;
    [[nodiscard]] std::string describe() const;

    /// As `Database::update`. `make` is given the old table, and gives one of its schema.
    bool update(std::string_view name, const std::function<Table(const Table&)>& make);

    [[nodiscard]] std::shared_ptr<const Header> header() const;
    [[nodiscard]] cl_program build(std::string_view source, const BuildOptions& options) const;
    void bind(cl_kernel kernel, unsigned argument) const;

private:
    [[nodiscard]] const opencl::OwnKernels& own_kernels(std::string_view what) const;
    void refuse_under_cuda(std::string_view what) const;
    bool try_in_place(const Pack& pack, std::size_t number);
    [[nodiscard]] std::shared_ptr<const Executor> restored(std::size_t number,
                                                           const Error& failure) const;
    bool update_elsewhere(const Pack& pack, std::size_t number);
    void publish(std::shared_ptr<const Executor> next);

    std::shared_ptr<const Device> device_;
    std::string why_device_;
    std::string why_storage_;
    bool portable_;
    bool may_change_storage_;
    std::optional<opencl::OwnKernels> own_kernels_;

    /// Held through an update, and for the header, which must be that of the tables in hand.
    mutable std::recursive_mutex update_mutex_;
    mutable std::shared_ptr<const Header> header_;
    /// Only an update changes the executor, so an update may read it without this.
    mutable std::mutex executor_mutex_;
    std::shared_ptr<const Executor> executor_;
};

} // namespace texeldb::detail
