#include "device/discover.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
#include "base/text.hpp"
#include "device/cuda/backend.hpp"
#include "device/opencl/backend.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace texeldb {
namespace {

using namespace detail;

constexpr EnumWords<DeviceKind, 5> kind_words{
    "kind", {"discrete GPU", "integrated GPU", "accelerator", "CPU", "host"}};

bool asks_for_cuda(const std::string& wish) { return wish == "cuda" || wish.starts_with("cuda:"); }

/// A number too large to be an index, such as 4090, is part of a name.
std::optional<std::size_t> index_in(const std::string& wish) {
    std::size_t number = 0;
    const auto parsed = std::from_chars(wish.data(), wish.data() + wish.size(), number);
    const bool is_number = parsed.ec == std::errc() && parsed.ptr == wish.data() + wish.size();
    return is_number && number < 100 ? std::optional(number) : std::nullopt;
}

bool matches(const DeviceInfo& device, std::size_t index, const std::string& wish) {
    if (index_in(wish)) {
        return index_in(wish) == index;
    }
    if (device.backend == Backend::cuda || asks_for_cuda(wish)) {
        return device.backend == Backend::cuda && (wish == "cuda" || wish == device.platform);
    }
    if (wish == "opencl") {
        return true;
    }
    if (wish == "gpu" || wish == "cpu") {
        return wish == "gpu" ? device.kind <= DeviceKind::integrated_gpu
                             : device.kind == DeviceKind::cpu;
    }
    return lower_case(device.name + "\n" + device.platform).find(wish) != std::string::npos;
}

/// Starting a driver takes long, so only those that the wish can choose from are asked.
DeviceList devices_for(const std::string& wish) {
    if (wish == "host") {
        return {};
    }
    check_not_forked();
    DeviceList list = asks_for_cuda(wish) ? DeviceList() : opencl::list_devices();
    if (asks_for_cuda(wish) || index_in(wish)) {
        cuda::add_devices(list);
    }
    return list;
}

std::shared_ptr<const Device> open_listed(const DeviceInfo& device) {
    return device.backend == Backend::cuda ? cuda::open(device) : opencl::open(device);
}

/// The usable devices that match a wish, best first.
std::vector<std::size_t> rank_devices(const DeviceList& list, const std::string& wish) {
    std::vector<std::size_t> ranked;
    for (std::size_t index = 0; index < list.devices.size(); ++index) {
        if (list.devices[index].unusable.empty() && matches(list.devices[index], index, wish)) {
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

/// "; passed over NAME: why" for each unusable device and each broken platform.
std::string passed_over(const DeviceList& list) {
    std::string text;
    for (const DeviceInfo& device : list.devices) {
        if (!device.unusable.empty()) {
            text += fmt::format("; passed over {}: {}", device.name, device.unusable);
        }
    }
    for (const std::string& platform : list.skipped) {
        if (!platform.ends_with(opencl::no_devices)) {
            text += "; passed over " + platform;
        }
    }
    return text;
}

[[noreturn]] void refuse_wish(const DeviceList& list, const std::string& wish) {
    std::vector<std::string> known;
    for (const DeviceInfo& device : list.devices) {
        known.push_back(fmt::format(
            "{}: {} ({})",
            device.backend == Backend::cuda ? device.platform : std::to_string(known.size()),
            device.name, device.unusable.empty() ? to_string(device.kind) : device.unusable));
    }
    known.emplace_back("host");
    fail(ErrorKind::device, "no usable {} device matches '{}'; the choices are {}{}",
         asks_for_cuda(wish) ? "CUDA" : "OpenCL", wish, join(known, "; "),
         passed_over({.skipped = list.skipped}));
}

} // namespace

std::string to_string(DeviceKind kind) { return kind_words.word(kind); }

DeviceList list_devices() {
    check_not_forked();
    DeviceList list = opencl::list_devices();
    cuda::add_devices(list);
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

std::string detail::device_wish(std::string_view wanted) {
    const std::string wish =
        lower_case(wanted.empty() ? os::environment("TEXELDB_DEVICE") : wanted);
    return wish == "auto" ? "" : wish;
}

detail::OpenedDevice detail::open_device(
    cl_command_queue queue, std::string_view wanted,
    const std::function<std::string(const std::shared_ptr<const Device>&)>& objection) {
    if (queue != nullptr) {
        check_not_forked();
        const std::shared_ptr<const Device> device = opencl::open(queue);
        if (const std::string why = objection ? objection(device) : ""; !why.empty()) {
            fail(ErrorKind::device, "cannot use {}: {}", device->info().name, why);
        }
        return {device, "the application's queue"};
    }
    DeviceList list = devices_for(device_wish(wanted));
    for (;;) {
        const DeviceChoice choice = choose_device(list, wanted);
        OpenedDevice opened{nullptr, choice.reason + passed_over(list)};
        if (!choice.index) {
            return opened;
        }
        DeviceInfo& chosen = list.devices[*choice.index];
        try {
            opened.device = open_listed(chosen);
        } catch (const Error& error) { // A driver can list a device that it then cannot open.
            chosen.unusable = error.what();
            continue;
        }
        chosen.unusable = objection ? objection(opened.device) : "";
        if (chosen.unusable.empty()) {
            return opened;
        }
    }
}

void detail::check_not_forked() {
    static const std::int64_t first_user = os::process_id();
    if (os::process_id() != first_user) {
        fail(ErrorKind::device,
             "a device was used before this process was forked, and drivers do not survive that; "
             "open the database after forking, or start workers by spawning");
    }
}

} // namespace texeldb
