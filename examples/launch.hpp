#pragma once

// The OpenCL that the examples share, through its C++ bindings.

#include <texeldb/texeldb.hpp>

#include <CL/opencl.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstring>

using cl::Kernel;

/// Builds a kernel whose first parameter is `TEXELDB db`, and binds that.
inline Kernel make_kernel(const texeldb::Database& db, const char* source, const char* name,
                          const texeldb::BuildOptions& options = {}) {
    Kernel kernel(cl::Program(db.build(source, options)), name);
    db.bind(kernel.get(), 0);
    return kernel;
}

/// Runs `count` work-items, with these arrays as the parameters after `db`.
inline void launch(const texeldb::Database& db, Kernel kernel, std::size_t count,
                   const std::vector<texeldb::DeviceColumn>& arrays) {
    constexpr bool borrowed = true; // The bindings then take a reference of their own.
    cl_uint argument = 1;
    for (const texeldb::DeviceColumn& array : arrays) {
        kernel.setArg(argument++, cl::Buffer(array.values.get(), borrowed));
    }
    const cl::CommandQueue queue(db.queue(), borrowed);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, count);
    queue.finish();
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
