#pragma once

// The plain OpenCL that the examples share.

#include <texeldb/texeldb.hpp>

#include <CL/cl.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstring>

using Kernel = texeldb::Handle<cl_kernel>;

inline void check(cl_int status) {
    if (status != CL_SUCCESS) {
        throw std::runtime_error("OpenCL error " + std::to_string(status));
    }
}

/// Builds a kernel whose first parameter is `TEXELDB db`, and binds that.
inline Kernel make_kernel(const texeldb::Database& db, const char* source, const char* name,
                          const texeldb::BuildOptions& options = {}) {
    const auto program = texeldb::Handle<cl_program>::adopt(db.build(source, options));
    cl_int status = CL_SUCCESS;
    Kernel kernel = Kernel::adopt(clCreateKernel(program.get(), name, &status));
    check(status);
    db.bind(kernel.get(), 0);
    return kernel;
}

/// Runs `count` work-items, with these arrays as the parameters after `db`.
inline void launch(const texeldb::Database& db, const Kernel& kernel, std::size_t count,
                   const std::vector<texeldb::DeviceColumn>& arrays) {
    cl_uint argument = 1;
    for (const texeldb::DeviceColumn& array : arrays) {
        cl_mem buffer = array.values.get();
        check(
            clSetKernelArg(kernel.get(), argument++, sizeof(cl_mem), static_cast<void*>(&buffer)));
    }
    check(clEnqueueNDRangeKernel(db.queue(), kernel.get(), 1, nullptr, &count, nullptr, 0, nullptr,
                                 nullptr));
    check(clFinish(db.queue()));
}

/// The least of three runs. The first also pays for the driver's last step of compiling.
template <class Work>
double best_seconds(const Work& work) {
    auto best = std::chrono::duration<double>::max();
    for (int run = 0; run < 3; ++run) {
        const auto start = std::chrono::steady_clock::now();
        work();
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count();
}

/// The program's one argument, if it has one.
inline std::size_t count_argument(int argc, char** argv, std::size_t usual) {
    if (argc == 1) {
        return usual;
    }
    std::size_t count = 0;
    const char* const end = argv[1] + std::strlen(argv[1]);
    if (argc > 2 || std::from_chars(argv[1], end, count).ptr != end || count == 0) {
        throw std::runtime_error("usage: " + std::string(argv[0]) + " [COUNT]");
    }
    return count;
}
