#include "core.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>

namespace texeldb::python {
namespace {

using namespace nb::literals;

nb::dict describe(const DeviceInfo& device) {
    nb::dict fields;
    fields["name"] = lenient_text(device.name);
    fields["kind"] = to_string(device.kind);
    fields["vendor"] = lenient_text(device.vendor);
    fields["platform"] = lenient_text(device.platform);
    fields["driver"] = lenient_text(device.driver);
    fields["memory_bytes"] = device.memory_bytes;
    fields["fp64"] = device.fp64;
    fields["images"] = device.images;
    fields["unusable"] = lenient_text(device.unusable);
    return fields;
}

nb::list devices() {
    nb::list found;
    for (const DeviceInfo& device : Watch().run(list_devices, 0).devices) {
        found.append(describe(device));
    }
    return found;
}

Database open(const Pack& pack, const std::string& device, const std::string& storage,
              std::uintptr_t queue, std::size_t image_width, std::optional<double> launch_budget,
              bool portable) {
    Options options{.queue = handle_at<cl_command_queue>(queue),
                    .storage = parse_storage(storage),
                    .device = device,
                    .image_width = image_width,
                    .log = [](std::string_view) {}, // Python logs `describe` itself.
                    .portable = portable};
    if (launch_budget) {
        options.launch_budget = std::chrono::duration<double>(*launch_budget);
    }
    return Database(pack, options);
}

bool update_columns(const Database& database, const std::string& table, const CallArrays& columns) {
    const auto* const host = std::get_if<Arrays>(&columns);
    return host != nullptr ? database.update(table, Queries(views_of(*host)))
                           : database.update(table, DeviceQueries(std::get<1>(columns)));
}

nb::object pinned(const Database& database, std::size_t bytes) {
    using Memory = std::shared_ptr<std::byte>;
    auto memory = std::make_unique<Memory>(
        Watch().run([&] { return database.allocate_pinned(std::max<std::size_t>(bytes, 1)); }, 0));
    void* const first = memory->get();
    const nb::capsule owner(memory.release(),
                            [](void* kept) noexcept { delete static_cast<Memory*>(kept); });
    return nb::ndarray<nb::numpy, std::uint8_t>(first, {bytes}, owner).cast();
}

nb::tuple check_device(const std::optional<Pack>& pack, const std::string& device) {
    const CheckReport report =
        Watch().run([&] { return check({.device = device, .pack = pack}); }, 0);
    return nb::make_tuple(report.passed(), lenient_text(to_string(report)));
}

} // namespace

void bind_database(nb::module_& module) {
    module.def("devices", devices);
    module.def("check", check_device, "pack"_a.none(), "device"_a);
    nb::class_<Database>(module, "Database")
        .def_static("open", open, "pack"_a, "device"_a, "storage"_a, "queue"_a, "image_width"_a,
                    "launch_budget"_a.none(), "portable"_a, WithoutGil())
        .def_prop_ro("pack", &Database::pack)
        .def("update", nb::overload_cast<const Table&>(&Database::update, nb::const_), WithoutGil())
        .def("update_columns", update_columns, WithoutGil())
        .def_prop_ro("device", [](const Database& self) { return describe(self.device()); })
        .def_prop_ro("card",
                     [](const Database& self) {
                         const DeviceInfo& device = self.device();
                         return device.backend == Backend::cuda ? std::optional(device.ordinal)
                                                                : std::nullopt;
                     })
        .def_prop_ro("storage", [](const Database& self) { return to_string(self.storage()); })
        .def_prop_ro("queue", [](const Database& self) { return address_of(self.queue()); })
        .def("describe", [](const Database& self) { return lenient_text(self.describe()); })
        .def("header", &Database::header, WithoutGil())
        .def("pinned", pinned)
        .def(
            "build",
            [](const Database& self, const std::string& source, const std::string& name,
               const std::vector<std::filesystem::path>& folders, const std::string& options) {
                return address_of(self.build(source, {name, folders, options}));
            },
            WithoutGil())
        .def("bind", [](const Database& self, std::uintptr_t kernel,
                        unsigned argument) { self.bind(handle_at<cl_kernel>(kernel), argument); })
        .def(
            "upload",
            [](const Database& self, const Array& array) { return self.upload(array.view); },
            WithoutGil())
        .def("download", nb::overload_cast<const DeviceColumn&>(&Database::download, nb::const_),
             WithoutGil());
}

} // namespace texeldb::python
