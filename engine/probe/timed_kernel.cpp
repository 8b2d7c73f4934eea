#include "probe/timed_kernel.hpp"

#include "base/embedded.hpp"
#include "probe/timing.hpp"

#include <algorithm>

namespace texeldb::detail {

TimedKernel::TimedKernel(const Device& device, const StoragePlan& plan, const std::string& name,
                         Spread spread)
    : kernel_(device.build(kernel_file("accessors/common.cl") + plan.source(device.info().backend) +
                               kernel_file("probe/probe.cl") + kernel_file("probe/" + name + ".cl"),
                           ("texeldb_probe_" + name).c_str())),
      stream_(device.own_stream()),
      group_(device.is_gpu() ? std::min<std::size_t>(256, kernel_->most_work_items()) : 1),
      items_(spread == Spread::one_group ? group_ : group_ * 8 * device.info().compute_units),
      arguments_{device.make_buffer(items_ * sizeof(std::uint32_t)), 0U, 0U} {}

double TimedKernel::time(std::uint32_t rounds, std::size_t launches) {
    seed_ += 0x9E3779B9;
    arguments_[1] = rounds;
    arguments_[2] = seed_;
    return seconds_to_finish(*stream_, [&] {
        for (std::size_t i = 0; i < launches; ++i) {
            stream_->launch(*kernel_, items_, group_, arguments_);
        }
    });
}

std::uint32_t TimedKernel::rounds_for(double seconds, std::uint32_t guess) {
    constexpr double most_rounds = 1 << 24;
    for (double rounds = guess;;) {
        const double growth = std::min(8.0, seconds / time(static_cast<std::uint32_t>(rounds)));
        rounds = std::clamp(rounds * growth, 1.0, most_rounds);
        if (growth < 2 || rounds == most_rounds) {
            return static_cast<std::uint32_t>(rounds);
        }
    }
}

RateMeter::RateMeter(const Device& device, const StoragePlan& plan, double launch_seconds)
    : kernel_(device, plan, "rate", TimedKernel::Spread::whole_device),
      launch_seconds_(launch_seconds) {}

double RateMeter::seconds_per_read(const Buffer& table, std::size_t bytes) {
    constexpr int most_warming_launches = 6;
    const auto texels = static_cast<std::uint32_t>(bytes / texel_bytes);
    kernel_.set({table, texels});
    rounds_ = kernel_.rounds_for(launch_seconds_, rounds_);
    const double reads = 4.0 * rounds_ * static_cast<double>(kernel_.items());
    for (int done = 1; done < most_warming_launches && done * reads < texels; ++done) {
        kernel_.time(rounds_);
    }
    return std::min(kernel_.time(rounds_), kernel_.time(rounds_)) / reads;
}

} // namespace texeldb::detail
