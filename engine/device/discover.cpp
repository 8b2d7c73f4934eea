#include "device/discover.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
#include "base/text.hpp"
#include "device/opencl/backend.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace texeldb {
namespace {

using namespace detail;

constexpr EnumWords<DeviceKind, 5> kind_words{
    "kind", {"discrete GPU", "integrated GPU", "accelerator", "CPU", "host"}};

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

/// The usable devices that match a wish, best first.
std::vector<std::size_t> rank_devices(const DeviceList& list, const std::string& wish) {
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
    return opencl::list_devices();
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

detail::OpenedDevice detail::open_device(cl_command_queue queue, std::string_view wanted) {
    if (queue != nullptr) {
        check_not_forked();
        return {opencl::open(queue), "the application's queue"};
    }
    DeviceList list = device_wish(wanted) == "host" ? DeviceList{} : list_devices();
    for (;;) {
        const DeviceChoice choice = choose_device(list, wanted);
        try {
            return {choice.index ? opencl::open(list.devices[*choice.index]) : nullptr,
                    choice.reason + passed_over(list)};
        } catch (const Error& error) {
            // A driver can list a device that it then cannot open.
            list.devices[choice.index.value()].unusable = error.what();
        }
    }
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
