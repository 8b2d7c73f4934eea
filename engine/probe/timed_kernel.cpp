#include "probe/timed_kernel.hpp"

#include "base/embedded.hpp"
#include "probe/timing.hpp"

#include <algorithm>

namespace texeldb::detail {

TimedKernel::TimedKernel(const Device& device, const StoragePlan& plan, const std::string& name,
                         Spread spread)
    : kernel_(device.build_cached(kernel_file("accessors/common.cl") + plan.source() +
                                      kernel_file("probe/probe.cl") +
                                      kernel_file("probe/" + name + ".cl"),
                                  ("texeldb_probe_" + name).c_str())),
      queue_(device.make_queue()),
      group_(device.is_gpu() ? std::min<std::size_t>(256, device.most_work_items(kernel_.get()))
                             : 1),
      items_(spread == Spread::one_group ? group_ : group_ * 8 * device.info().compute_units),
      sums_(device.make_buffer(items_ * sizeof(cl_uint))) {}

double TimedKernel::time(cl_uint rounds, std::size_t launches) {
    seed_ += 0x9E3779B9;
    ArgumentSetter(kernel_.get()).add(sums_.get(), rounds, seed_);
    return seconds_to_finish(queue(), [&] {
        for (std::size_t i = 0; i < launches; ++i) {
            check(clEnqueueNDRangeKernel(queue(), kernel_.get(), 1, nullptr, &items_, &group_, 0,
                                         nullptr, nullptr),
                  "launch a kernel");
        }
    });
}

cl_uint TimedKernel::rounds_for(double seconds, cl_uint guess) {
    constexpr double most_rounds = 1 << 24;
    for (double rounds = guess;;) {
        const double growth = std::min(8.0, seconds / time(static_cast<cl_uint>(rounds)));
        rounds = std::clamp(rounds * growth, 1.0, most_rounds);
        if (growth < 2 || rounds == most_rounds) {
            return static_cast<cl_uint>(rounds);
        }
    }
}

RateMeter::RateMeter(const Device& device, const StoragePlan& plan, double launch_seconds)
    : kernel_(device, plan, "rate", TimedKernel::Spread::whole_device),
      launch_seconds_(launch_seconds) {}

double RateMeter::seconds_per_read(cl_mem table, std::size_t bytes) {
    constexpr int most_warming_launches = 6;
    const auto texels = static_cast<cl_uint>(bytes / texel_bytes);
    kernel_.set(table, texels);
    rounds_ = kernel_.rounds_for(launch_seconds_, rounds_);
    const double reads = 4.0 * rounds_ * static_cast<double>(kernel_.items());
    for (int done = 1; done < most_warming_launches && done * reads < texels; ++done) {
        kernel_.time(rounds_);
    }
    return std::min(kernel_.time(rounds_), kernel_.time(rounds_)) / reads;
}

} // namespace texeldb::detail
