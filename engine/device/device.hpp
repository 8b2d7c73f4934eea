#pragma once

#include "device/opencl.hpp"

#include <texeldb/device.hpp>

#include <memory>

namespace texeldb::detail {

/// Oclgrind 21 is not thread-safe, and cannot run a function inlined with a restrict parameter.
inline bool is_oclgrind(const DeviceInfo& device) { return device.platform == "Oclgrind"; }
/// Other drivers for CPUs run neighbouring work-items in the lanes of a vector.
inline bool is_pocl_cpu(const DeviceInfo& device) {
    return device.kind == DeviceKind::cpu && device.platform == "Portable Computing Language";
}
/// Mesa's driver for CPUs.
inline bool is_llvmpipe(const DeviceInfo& device) { return device.name.starts_with("llvmpipe"); }
inline bool is_nvidia(const DeviceInfo& device) { return device.platform == "NVIDIA CUDA"; }

/// A device with a context and a queue on it. Copies share them.
class Device {
public:
    /// Makes a context and a queue of its own.
    explicit Device(DeviceInfo info);
    /// Joins the application's.
    explicit Device(cl_command_queue queue);

    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    [[nodiscard]] bool is_gpu() const { return info_.kind != DeviceKind::cpu; }
    [[nodiscard]] cl_context context() const { return context_.get(); }
    /// For work on resident arrays. It may be out of order, or held up by the application's work.
    [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }

    /// An in-order queue that nobody else uses.
    [[nodiscard]] Queue make_queue() const;
    [[nodiscard]] Buffer make_buffer(std::size_t bytes,
                                     cl_mem_flags flags = CL_MEM_READ_WRITE) const;

    /// A failure carries the compiler's log.
    [[nodiscard]] Program build(const std::string& source, const std::string& options) const;
    /// The same through the disk cache, for a source that includes no file.
    [[nodiscard]] Program cached_program(const std::string& source,
                                         const std::string& options) const;
    /// One of the engine's own kernels, through that cache.
    [[nodiscard]] Kernel build_cached(const std::string& source, const char* kernel) const;
    [[nodiscard]] std::size_t most_work_items(cl_kernel kernel) const;
    /// NVIDIA's driver reports 256 work-items as the most for every kernel, yet fits a kernel to
    /// whatever size it requires. This tries that, once.
    [[nodiscard]] bool takes_any_required_size() const;

private:
    [[nodiscard]] Program from_binary(const std::string& binary, const std::string& options) const;
    [[nodiscard]] std::string binary_of(cl_program program) const;

    DeviceInfo info_;
    Context context_;
    Queue queue_;
};

Event write_buffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes,
                   const void* from, std::span<const cl_event> waits = {});
Event read_buffer(cl_command_queue queue, cl_mem buffer, std::size_t bytes, void* to,
                  std::span<const cl_event> waits = {});
Event launch(cl_command_queue queue, cl_kernel kernel, std::size_t global_size,
             std::size_t group_size, std::span<const cl_event> waits = {});

/// Host memory that the device can reach without the driver copying it first. The queue maps it.
std::shared_ptr<std::byte> allocate_pinned(const Device& device, const Queue& queue,
                                           std::size_t bytes);

} // namespace texeldb::detail
