#include "device/discover.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
#include "base/text.hpp"
#include "device/device.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <ranges>

namespace texeldb {
namespace {

using namespace detail;

constexpr EnumWords<DeviceKind, 5> kind_words{
    "kind", {"discrete GPU", "integrated GPU", "accelerator", "CPU", "host"}};

constexpr std::string_view no_devices = "no devices";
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
            list.devices.push_back(inspect_device(id));
        }
    } catch (const Error& error) {
        list.skipped.push_back(name + ": " + error.what());
    }
}

bool matches(const DeviceInfo& device, std::size_t index, const std::string& wish,
             std::size_t count) {
    if (wish == "gpu" || wish == "cpu") {
        return wish == "gpu" ? device.kind <= DeviceKind::integrated_gpu
                             : device.kind == DeviceKind::cpu;
    }
    // A number too large to be an index, such as 4090, is part of a name.
    std::size_t number = 0;
    const auto parsed = std::from_chars(wish.data(), wish.data() + wish.size(), number);
    if (!wish.empty() && parsed.ptr == wish.data() + wish.size() &&
        number < std::max<std::size_t>(count, 100)) {
        return number == index;
    }
    return lower_case(device.name + "\n" + device.platform).find(wish) != std::string::npos;
}

[[noreturn]] void refuse_wish(const DeviceList& list, const std::string& wish) {
    std::vector<std::string> known;
    for (const DeviceInfo& device : list.devices) {
        known.push_back(
            fmt::format("{}: {} ({})", known.size(), device.name,
                        device.unusable.empty() ? to_string(device.kind) : device.unusable));
    }
    known.emplace_back("host");
    fail(ErrorKind::device, "no usable OpenCL device matches '{}'; the choices are {}{}", wish,
         join(known, "; "), passed_over({.skipped = list.skipped}));
}

} // namespace

std::string to_string(DeviceKind kind) { return kind_words.word(kind); }

DeviceList list_devices() {
    check_not_forked();
    // Loaders and drivers start up on the first call, and not all of them do so safely in parallel.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    DeviceList list;
    cl_uint count = 0;
    cl_int status = clGetPlatformIDs(0, nullptr, &count);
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

DeviceChoice choose_device(const DeviceList& list, std::string_view wanted) {
    const std::string wish = device_wish(wanted);
    const std::string asked =
        fmt::format("'{}' was asked for{}", wish, wanted.empty() ? " by TEXELDB_DEVICE" : "");
    if (wish == "host") {
        return {std::nullopt, asked};
    }
    const std::vector<std::size_t> ranked = rank_devices(list, wish);
    if (!wish.empty()) {
        if (ranked.empty()) {
            refuse_wish(list, wish);
        }
        return {ranked[0], asked};
    }
    if (ranked.empty()) {
        return {std::nullopt, list.devices.empty() && list.skipped.empty()
                                  ? "no OpenCL driver is installed"
                                  : "no OpenCL device is usable"};
    }
    constexpr std::array reasons{"a discrete GPU comes first", "there is no discrete GPU",
                                 "no GPU was found", "no GPU was found"};
    return {ranked[0], reasons.at(static_cast<std::size_t>(list.devices[ranked[0]].kind))};
}

DeviceInfo detail::inspect_device(cl_device_id id) {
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

std::string detail::device_wish(std::string_view wanted) {
    const std::string wish =
        lower_case(wanted.empty() ? os::environment("TEXELDB_DEVICE") : wanted);
    return wish == "auto" ? "" : wish;
}

std::vector<std::size_t> detail::rank_devices(const DeviceList& list, const std::string& wish) {
    std::vector<std::size_t> ranked;
    for (std::size_t index = 0; index < list.devices.size(); ++index) {
        if (list.devices[index].unusable.empty() &&
            matches(list.devices[index], index, wish, list.devices.size())) {
            ranked.push_back(index);
        }
    }
    // Names break ties, so that the order of the platforms never does.
    std::ranges::stable_sort(ranked, {}, [&](std::size_t index) {
        const DeviceInfo& device = list.devices[index];
        return std::tuple(device.kind, !device.fp64, ~device.memory_bytes, device.platform,
                          device.name);
    });
    return ranked;
}

std::string detail::passed_over(const DeviceList& list) {
    std::string text;
    for (const DeviceInfo& device : list.devices) {
        if (!device.unusable.empty()) {
            text += fmt::format("; passed over {}: {}", device.name, device.unusable);
        }
    }
    for (const std::string& platform : list.skipped) {
        if (!platform.ends_with(no_devices)) {
            text += "; passed over " + platform;
        }
    }
    return text;
}

void detail::check_not_forked() {
    static const std::int64_t first_user = os::process_id();
    if (os::process_id() != first_user) {
        fail(ErrorKind::device,
             "OpenCL was used before this process was forked, and its drivers do not survive that; "
             "open the database after forking, or start workers by spawning");
    }
}

} // namespace texeldb
