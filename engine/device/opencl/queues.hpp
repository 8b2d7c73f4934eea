#pragma once

#include "device/opencl/calls.hpp"

#include <mutex>

namespace texeldb::detail::opencl {

class OpenClKernel : public Kernel {
public:
    OpenClKernel(cl::Kernel its_handle, cl_device_id device)
        : handle(std::move(its_handle)), device_(device) {}

    [[nodiscard]] std::size_t most_work_items() const override {
        return query<std::size_t>(clGetKernelWorkGroupInfo, handle(), device_,
                                  CL_KERNEL_WORK_GROUP_SIZE);
    }

    const cl::Kernel handle;
    mutable std::mutex mutex; ///< Held from its first argument until it is enqueued.

private:
    cl_device_id device_;
};

/// Makes a device's streams, and looks after what they leave behind.
class Queues {
public:
    Queues(cl_context context, cl_device_id device) : context_(context), device_(device) {}

    [[nodiscard]] cl::CommandQueue make_queue() const;
    std::unique_ptr<Stream> stream_on(cl_command_queue shared);
    std::unique_ptr<Stream> own_stream();

private:
    class QueueStream;

    /// Commands that may not have ended, and the buffers that are kept for them.
    struct Pending {
        std::vector<Event> commands;
        std::vector<Buffer> kept;
    };

    cl_context context_;
    cl_device_id device_;
    std::mutex mutex_;
    std::vector<cl::CommandQueue> idle_;
    std::vector<Pending> abandoned_;
};

} // namespace texeldb::detail::opencl
