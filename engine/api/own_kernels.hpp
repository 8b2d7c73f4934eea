#pragma once

#include "accessors/header.hpp"
#include "base/recent_cache.hpp"
#include "storage/store.hpp"

#include <texeldb/database.hpp>

namespace texeldb::detail {

/// Builds the application's kernels against a header, and hands them the tables. Any number of
/// threads may use it.
class OwnKernels {
public:
    OwnKernels(const Device& device, const TexelStore& store) : device_(device), store_(store) {}

    [[nodiscard]] Program build(std::string_view source, const BuildOptions& options,
                                const Header& header) const;
    void bind(cl_kernel kernel, unsigned argument, const Header& header) const;

private:
    struct Declarations;

    void check_takes_tables(cl_kernel kernel, unsigned argument) const;
    [[nodiscard]] bool may_take_tables(cl_kernel kernel, unsigned argument) const;

    const Device& device_;
    const TexelStore& store_;
    /// A program from the cache folder cannot give its source, so `build` reads that ahead.
    mutable RecentCache<cl_program, const Declarations> declarations_{64};
};

} // namespace texeldb::detail
