#include "harness/launch_log.hpp"

#include "base/fail.hpp"
#include "harness/opencl.hpp"

#include <mutex>

#ifdef __linux__
#include <dlfcn.h>
#endif

namespace texeldb::bench {
namespace {

std::mutex mutex;
LaunchLog* open_log = nullptr;

} // namespace

double Launch::seconds() const {
    const auto nanoseconds_at = [&](cl_profiling_info moment) {
        cl_ulong time = 0;
        require(clGetEventProfilingInfo(event.get(), moment, sizeof time, &time, nullptr),
                "clGetEventProfilingInfo");
        return time;
    };
    return 1e-9 * static_cast<double>(nanoseconds_at(CL_PROFILING_COMMAND_END) -
                                      nanoseconds_at(CL_PROFILING_COMMAND_START));
}

LaunchLog::LaunchLog() {
#ifndef __linux__
    detail::fail(ErrorKind::usage, "this measurement needs Linux");
#endif
    const std::scoped_lock lock(mutex);
    open_log = this;
}

LaunchLog::~LaunchLog() {
    const std::scoped_lock lock(mutex);
    open_log = nullptr;
}

std::vector<Launch> LaunchLog::take() {
    const std::scoped_lock lock(mutex);
    return std::exchange(launches_, {});
}

void LaunchLog::note(std::size_t work_items, cl_event event) {
    const std::scoped_lock lock(mutex);
    if (open_log != nullptr) {
        open_log->launches_.push_back({work_items, event});
    }
}

} // namespace texeldb::bench

#ifdef __linux__
// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] cl_int
clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                       const size_t* offset, const size_t* global, const size_t* local,
                       cl_uint wait_count, const cl_event* waits, cl_event* event) {
    static auto* const real = reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(
        ::dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel"));
    const cl_int status =
        real(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
    if (status == CL_SUCCESS) {
        texeldb::bench::LaunchLog::note(*global, event != nullptr ? *event : nullptr);
    }
    return status;
}
#endif
