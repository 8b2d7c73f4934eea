#pragma once

#include "storage/store.hpp"

namespace texeldb::detail {

/// `texeldb_probe_NAME` of kernels/probe/NAME.cl, whose first arguments are `sums`, `rounds` and
/// `seed`.
class TimedKernel {
public:
    enum class Spread : std::uint8_t { one_group, whole_device };

    TimedKernel(const Device& device, const StoragePlan& plan, const std::string& name,
                Spread spread);

    /// Sets the arguments after the first three.
    template <class... Values>
    void set(const Values&... values) {
        ArgumentSetter(kernel_.get(), 3).add(values...);
    }

    /// The seconds that the launches take, back to back, with a seed that they have not had before.
    double time(cl_uint rounds, std::size_t launches = 1);
    /// How many rounds take about this long, found by launches that start from `guess`.
    cl_uint rounds_for(double seconds, cl_uint guess = 1);

    [[nodiscard]] std::size_t items() const { return items_; }
    [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }

private:
    Kernel kernel_;
    Queue queue_;
    std::size_t group_;
    std::size_t items_;
    Buffer sums_;
    cl_uint seed_ = 0;
};

/// Times random reads by the whole device.
class RateMeter {
public:
    RateMeter(const Device& device, const StoragePlan& plan, double launch_seconds);

    /// Within the table's first `bytes`, with which it leaves the caches filled.
    double seconds_per_read(cl_mem table, std::size_t bytes);

    [[nodiscard]] cl_command_queue queue() const { return kernel_.queue(); }

private:
    TimedKernel kernel_;
    double launch_seconds_;
    cl_uint rounds_ = 1;
};

} // namespace texeldb::detail
