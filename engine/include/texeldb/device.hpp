#pragma once

#include <texeldb/handles.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texeldb {

/// In order of preference.
enum class DeviceKind : std::uint8_t { discrete_gpu, integrated_gpu, accelerator, cpu, host };

/// The driver through which a device is used. An NVIDIA card can be listed under both.
enum class Backend : std::uint8_t { opencl, cuda };

/// How the tables are held on the device. Kernels are the same under each.
enum class Storage : std::uint8_t {
    automatic,    ///< "auto": the fastest that works, by measurement.
    image,        ///< "image": a 2-D image, the row of texels wrapped to fit.
    image_buffer, ///< "image-buffer": a 1-D image over a buffer.
    buffer,       ///< "buffer": global memory.
};

/// "discrete GPU", "CPU" and so on.
TEXELDB_API std::string to_string(DeviceKind kind);
TEXELDB_API std::string to_string(Storage storage);
TEXELDB_API Storage parse_storage(std::string_view text);

struct DeviceInfo {
    cl_device_id id = nullptr; ///< Null for the host, and under CUDA.
    std::string name{};
    std::string vendor{};
    std::string platform{};
    std::string driver{};
    std::string version{};
    DeviceKind kind = DeviceKind::host;
    std::uint32_t compute_units = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t max_allocation_bytes = 0;
    std::uint64_t local_memory_bytes = 0;
    std::uint64_t reported_cache_bytes = 0; ///< As the driver says, which is often wrong.
    std::size_t max_work_group_size = 0;
    bool fp64 = false;
    bool images = false;
    std::size_t max_image_width = 0;
    std::size_t max_image_height = 0;
    std::size_t max_image_buffer_texels = 0;
    std::string unusable{}; ///< Why TexelDB cannot run on it; empty if it can.
    Backend backend = Backend::opencl;
    int ordinal = 0; ///< Under CUDA, its number there.
};

struct DeviceList {
    std::vector<DeviceInfo> devices{};
    std::vector<std::string> skipped{}; ///< Platforms that are empty or broken, each with why.
};

struct DeviceChoice {
    std::optional<std::size_t> index{}; ///< Into `DeviceList::devices`; empty for the host.
    std::string reason{};
};

/// Every OpenCL device, and then every CUDA device. With no driver the list is empty.
TEXELDB_API DeviceList list_devices();

/// `wanted` is "gpu", "cpu", "host", an index, part of a name, or "auto" for the best there is.
/// Only "cuda", "cuda:N" or an index chooses a CUDA device.
/// Empty means `TEXELDB_DEVICE`, or else "auto". Throws if nothing usable matches.
TEXELDB_API DeviceChoice choose_device(const DeviceList& list, std::string_view wanted = {});

} // namespace texeldb
