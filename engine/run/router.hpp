#pragma once

#include "base/recent_cache.hpp"
#include "device/device.hpp"
#include "layout/layout.hpp"
#include "run/routine.hpp"

namespace texeldb::detail {

/// Says which batches in host memory the host would finish before the device, with the same bits.
/// Any number of threads may use it.
class Router {
public:
    explicit Router(const Device& device)
        : divides_exactly_(is_pocl_cpu(device.info())), keeps_denormals_(device.keeps_denormals()) {
    }

    /// The batch has that many inputs. If the host is to have it, it counts as work done there.
    [[nodiscard]] bool chooses_host(const Routine& routine, std::size_t inputs,
                                    std::span<const TableLayout> layouts) const;

private:
    [[nodiscard]] bool rounds_alike(const Plan& plan, std::span<const TableLayout> layouts) const;

    /// OpenCL lets a float32 quotient be 2.5 ulp off, and a GPU's is.
    bool divides_exactly_;
    bool keeps_denormals_;
    /// For each plan, the host's work on batches that a compiled kernel would have done sooner.
    mutable RecentCache<std::string, std::atomic<double>> seconds_lost_{256};
};

} // namespace texeldb::detail
