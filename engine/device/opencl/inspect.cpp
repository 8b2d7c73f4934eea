#include "device/opencl/inspect.hpp"

#include "base/fail.hpp"
#include "device/opencl/backend.hpp"
#include "device/opencl/calls.hpp"

#include <mutex>

namespace texeldb::detail::opencl {
namespace {

/// CL_PLATFORM_NOT_FOUND_KHR, which the loader gives when there is no driver.
constexpr cl_int no_platform = -1001;

template <class Value>
Value property(cl_device_id id, cl_device_info name) {
    return query<Value>(clGetDeviceInfo, id, name);
}

DeviceKind kind_of(cl_device_id id, const DeviceInfo& info) {
    // Simulators claim every type at once, and Mesa's software renderer may claim to be a GPU.
    const auto type = property<cl_device_type>(id, CL_DEVICE_TYPE);
    if ((type & CL_DEVICE_TYPE_CPU) != 0 || is_llvmpipe(info)) {
        return DeviceKind::cpu;
    }
    if ((type & CL_DEVICE_TYPE_GPU) == 0) {
        return DeviceKind::accelerator;
    }
    cl_bool shares_memory = CL_FALSE; // Some drivers refuse this query, which was once deprecated.
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares_memory, &shares_memory,
                    nullptr);
    return shares_memory != CL_FALSE ? DeviceKind::integrated_gpu : DeviceKind::discrete_gpu;
}

std::string why_unusable(cl_device_id id, const DeviceInfo& info, const std::string& extensions) {
    if (property<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_FALSE) {
        return "it is not available";
    }
    if (property<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
        return "its driver has no compiler";
    }
    if (info.platform.find("FPGA Emulation") != std::string::npos) {
        return "it only emulates an FPGA";
    }
    if (info.version.starts_with("OpenCL 1.0") || info.version.starts_with("OpenCL 1.1")) {
        return "it is older than OpenCL 1.2";
    }
    if (property<cl_bool>(id, CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) {
        return "it is big-endian";
    }
    const bool embedded = query_text(clGetDeviceInfo, id, CL_DEVICE_PROFILE) != "FULL_PROFILE";
    return embedded && extensions.find("cles_khr_int64") == std::string::npos
               ? "it has no 64-bit integers"
               : "";
}

void add_platform(cl_platform_id platform, DeviceList& list) {
    std::string name = "a platform";
    try {
        name = query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
        cl_uint count = 0;
        const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
        if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) {
            fail(ErrorKind::device, "{}", no_devices);
        }
        check(status, "list its devices");
        std::vector<cl_device_id> ids(count);
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
              "list its devices");
        for (cl_device_id id : ids) {
            list.devices.push_back(inspect(id));
        }
    } catch (const Error& error) {
        list.skipped.push_back(name + ": " + error.what());
    }
}

} // namespace

DeviceList list_devices() {
    // Loaders and drivers start up on the first call, and not all of them do so safely in parallel.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    DeviceList list;
    cl_uint count = 0;
    cl_int status = has_library() ? clGetPlatformIDs(0, nullptr, &count) : no_platform;
    if (status == no_platform || (status == CL_SUCCESS && count == 0)) {
        return list;
    }
    std::vector<cl_platform_id> platforms(count);
    if (status == CL_SUCCESS) {
        status = clGetPlatformIDs(count, platforms.data(), nullptr);
    }
    if (status != CL_SUCCESS) {
        return {.skipped = {"every platform: OpenCL could not list them: " + status_name(status)}};
    }
    for (cl_platform_id platform : platforms) {
        add_platform(platform, list);
    }
    return list;
}

DeviceInfo inspect(cl_device_id id) {
    const auto text = [&](cl_device_info name) { return query_text(clGetDeviceInfo, id, name); };
    const std::string extensions = text(CL_DEVICE_EXTENSIONS);
    DeviceInfo info{.id = id,
                    .name = text(CL_DEVICE_NAME),
                    .vendor = text(CL_DEVICE_VENDOR),
                    .platform = query_text(clGetPlatformInfo,
                                           property<cl_platform_id>(id, CL_DEVICE_PLATFORM),
                                           CL_PLATFORM_NAME),
                    .driver = text(CL_DRIVER_VERSION),
                    .version = text(CL_DEVICE_VERSION),
                    .compute_units = property<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
                    .memory_bytes = property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                    .max_allocation_bytes = property<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                    .local_memory_bytes = property<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
                    .reported_cache_bytes = property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
                    .max_work_group_size = property<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                    .fp64 = extensions.find("cl_khr_fp64") != std::string::npos,
                    .images = property<cl_bool>(id, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE};
    info.kind = kind_of(id, info);
    info.unusable = why_unusable(id, info, extensions);
    if (info.images && info.unusable.empty()) {
        info.max_image_width = property<std::size_t>(id, CL_DEVICE_IMAGE2D_MAX_WIDTH);
        info.max_image_height = property<std::size_t>(id, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
        info.max_image_buffer_texels = property<std::size_t>(id, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
    }
    return info;
}

} // namespace texeldb::detail::opencl
