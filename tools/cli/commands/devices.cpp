#include "base/text.hpp"
#include "console.hpp"
#include "json.hpp"
#include "shared_flags.hpp"

namespace texeldb::cli {
namespace {

std::string bytes(std::uint64_t count) { return detail::format_bytes(static_cast<double>(count)); }

std::vector<TextRow> limits_of(const DeviceInfo& device) {
    std::vector<TextRow> rows{
        {"platform", fmt::format("{}, driver {}", device.platform, device.driver)},
        {"version", device.version},
        {"compute",
         fmt::format("{}, work-groups of up to {}, {}", counted(device.compute_units, "unit"),
                     device.max_work_group_size, device.fp64 ? "fp64" : "no fp64")},
        {"memory",
         fmt::format("{}, {} in one allocation, {} local, {} of cache reported",
                     bytes(device.memory_bytes), bytes(device.max_allocation_bytes),
                     bytes(device.local_memory_bytes), bytes(device.reported_cache_bytes))},
        {"images", device.images ? fmt::format("up to {} x {}, or {} over a buffer",
                                               device.max_image_width, device.max_image_height,
                                               counted(device.max_image_buffer_texels, "texel"))
                                 : "none"},
    };
    if (!device.unusable.empty()) {
        rows.push_back({"unusable", device.unusable});
    }
    return rows;
}

void devices(const Arguments& arguments) {
    const DeviceList list = list_devices();
    const DeviceChoice choice = choose_device(list, arguments.value("device").value_or(""));
    if (arguments.has("json")) {
        print(to_json(list, choice));
        return;
    }
    std::string text = list.devices.empty() ? "no OpenCL devices\n" : "";
    for (std::size_t i = 0; i < list.devices.size(); ++i) {
        const DeviceInfo& device = list.devices[i];
        text += fmt::format("{} {}: {} ({})\n{}\n", choice.index == i ? '*' : ' ', i, device.name,
                            to_string(device.kind), aligned(limits_of(device)));
    }
    for (const std::string& platform : list.skipped) {
        text += fmt::format("skipped: {}\n", platform);
    }
    print(fmt::format("{}chosen: {} ({})\n", text,
                      choice.index ? fmt::format("device {}", *choice.index) : "the host",
                      choice.reason));
}

} // namespace

Command devices_command() {
    return {
        .name = "devices",
        .summary = "List the OpenCL and CUDA devices and mark the one that would be used",
        .about = "A discrete GPU is preferred, then an integrated one, then a CPU. "
                 "With no OpenCL device, lookups run on the host. A CUDA device is used only if it "
                 "is asked for.",
        .groups = {{"Flags", {device_flag(), json_flag()}}},
        .examples = {"texeldb devices"},
        .run = devices,
    };
}

} // namespace texeldb::cli
