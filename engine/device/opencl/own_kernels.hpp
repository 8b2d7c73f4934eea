#pragma once

#include "accessors/header.hpp"
#include "base/recent_cache.hpp"
#include "device/device.hpp"

#include <texeldb/database.hpp>

namespace texeldb::detail::opencl {

/// Builds the application's kernels against a header, and hands them the tables. Any number of
/// threads may use it.
class OwnKernels {
public:
    explicit OwnKernels(const Device& device) : device_(device) {}
    ~OwnKernels();
    OwnKernels(const OwnKernels&) = delete;
    OwnKernels& operator=(const OwnKernels&) = delete;

    /// The caller releases the program.
    [[nodiscard]] cl_program build(std::string_view source, const BuildOptions& options,
                                   const Header& header) const;
    void bind(cl_kernel kernel, unsigned argument, const Header& header,
              const Buffer& tables) const;

private:
    struct Declarations;

    void check_takes_tables(cl_kernel kernel, unsigned argument, const Buffer& tables) const;

    const Device& device_;
    /// A program from the cache folder cannot give its source, so `build` reads that ahead.
    mutable RecentCache<cl_program, const Declarations> declarations_{64};
};

} // namespace texeldb::detail::opencl
