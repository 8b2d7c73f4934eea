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
    void set(std::initializer_list<Kernel::Argument> rest) {
        arguments_.resize(3);
        arguments_.insert(arguments_.end(), rest);
    }

    /// The seconds that the launches take, back to back, with a seed that they have not had before.
    double time(std::uint32_t rounds, std::size_t launches = 1);
    /// How many rounds take about this long, found by launches that start from `guess`.
    std::uint32_t rounds_for(double seconds, std::uint32_t guess = 1);

    [[nodiscard]] std::size_t items() const { return items_; }
    Stream& stream() { return *stream_; }

private:
    std::unique_ptr<Kernel> kernel_;
    std::unique_ptr<Stream> stream_;
    std::size_t group_;
    std::size_t items_;
    std::vector<Kernel::Argument> arguments_;
    std::uint32_t seed_ = 0;
};

/// Times random reads by the whole device.
class RateMeter {
public:
    RateMeter(const Device& device, const StoragePlan& plan, double launch_seconds);

    /// Within the table's first `bytes`, with which it leaves the caches filled.
    double seconds_per_read(const Buffer& table, std::size_t bytes);

    Stream& stream() { return kernel_.stream(); }

private:
    TimedKernel kernel_;
    double launch_seconds_;
    std::uint32_t rounds_ = 1;
};

} // namespace texeldb::detail
