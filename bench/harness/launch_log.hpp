#pragma once

#include <texeldb/handles.hpp>

#include <cstddef>
#include <vector>

namespace texeldb::bench {

struct Launch {
    std::size_t work_items = 0; ///< Along the first dimension.
    Event event{};              ///< Empty if the caller asked for none.

    /// By the device's clock. It must have ended, on a queue with profiling enabled.
    [[nodiscard]] double seconds() const;
};

/// Notes every kernel that the process launches while it lives, the engine's among them, by
/// standing in for `clEnqueueNDRangeKernel`. One may live at a time. It needs Linux.
class LaunchLog {
public:
    LaunchLog();
    ~LaunchLog();
    LaunchLog(const LaunchLog&) = delete;
    LaunchLog& operator=(const LaunchLog&) = delete;

    /// The launches since the last call.
    std::vector<Launch> take();
    /// For the stand-in.
    static void note(std::size_t work_items, cl_event event);

private:
    std::vector<Launch> launches_;
};

} // namespace texeldb::bench
