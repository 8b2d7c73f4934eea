#include "core.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>

namespace texeldb::python {
namespace {

using namespace nb::literals;
using Names = std::vector<std::string>;
using Addresses = std::vector<std::uintptr_t>;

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
              std::uintptr_t queue, std::size_t image_width, std::optional<double> launch_budget) {
    Options options{.queue = handle_at<cl_command_queue>(queue),
                    .storage = parse_storage(storage),
                    .device = device,
                    .image_width = image_width,
                    .log = [](std::string_view) {}}; // Python logs `describe` itself.
    if (launch_budget) {
        options.launch_budget = std::chrono::duration<double>(*launch_budget);
    }
    return Database(pack, options);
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

void init_lookup(LookupOptions* self, const std::optional<Names>& columns, bool row_numbers,
                 bool by_row, bool gradient,
                 const std::optional<std::pair<std::string, std::string>>& inverse, bool strict,
                 const Addresses& wait_for) {
    new (self) LookupOptions{
        .columns = columns.value_or(Names{}),
        .values = !columns || !columns->empty(),
        .row_numbers = row_numbers,
        .by_row = by_row,
        .gradient = gradient,
        .inverse = inverse ? std::optional(Inverse{inverse->first, inverse->second}) : std::nullopt,
        .strict = strict,
        .wait_for = events_at(wait_for)};
}

void init_bag(BagOptions* self, const std::string& reduction, const Names& columns, bool by_row,
              bool strict, const Addresses& wait_for) {
    new (self) BagOptions{.reduction = parse_reduction(reduction),
                          .columns = columns,
                          .by_row = by_row,
                          .strict = strict,
                          .wait_for = events_at(wait_for)};
}

Result lookup(const OpenTable& table, const Arrays& queries, LookupOptions options,
              nb::handle observer) {
    Watch watch;
    options.progress = watch.progress();
    return watch.run([&] { return table.lookup(views_of(queries), options); }, rows_of(queries),
                     observer);
}

/// Python has checked that the arrays are writable.
template <class T>
std::span<T> writable(const ColumnView& view) {
    return {static_cast<T*>(const_cast<void*>(view.data())), view.size()};
}

std::string lookup_into(const OpenTable& table, const Arrays& columns, const Array& missing,
                        const Array* rows, const Arrays& queries, LookupOptions options,
                        nb::handle observer) {
    ResultView result{.missing = writable<std::uint8_t>(missing.view)};
    if (rows != nullptr) {
        result.rows = writable<std::uint32_t>(rows->view);
    }
    for (const ColumnView& column : views_of(columns)) {
        result.columns.emplace_back(column.type(), const_cast<void*>(column.data()), column.size(),
                                    const_cast<std::uint8_t*>(column.nulls()));
    }
    Watch watch;
    options.progress = watch.progress();
    return watch.run([&] { return table.lookup_into(result, views_of(queries), options); },
                     rows_of(queries), observer);
}

Result reduce(const OpenTable& table, const Arrays& ids, std::size_t length, const Array* offsets,
              const Array* weights, BagOptions options, nb::handle observer) {
    const auto view = [](const Array* array) {
        return array != nullptr ? std::optional(array->view) : std::nullopt;
    };
    const Bags bags{views_of(ids), length, view(offsets), view(weights)};
    Watch watch;
    options.progress = watch.progress();
    return watch.run([&] { return table.reduce(bags, options); }, rows_of(ids), observer);
}

DeviceResult lookup_resident(const OpenTable& table, const std::vector<DeviceColumn>& queries,
                             const LookupOptions& options, const DeviceResult& reused) {
    DeviceResult result = reused;
    table.lookup_into(result, queries, options);
    return result;
}

DeviceResult reduce_resident(const OpenTable& table, const std::vector<DeviceColumn>& ids,
                             std::size_t length, const std::optional<DeviceColumn>& offsets,
                             const std::optional<DeviceColumn>& weights, const BagOptions& options,
                             const DeviceResult& reused) {
    DeviceResult result = reused;
    table.reduce_into(result, {ids, length, offsets, weights}, options);
    return result;
}

void wait_for(const Addresses& events) {
    for (cl_event event : events_at(events)) {
        DeviceResult{.done = event}.wait();
    }
}

void bind_results(nb::module_& module) {
    constexpr auto copy = nb::rv_policy::copy;
    nb::class_<Result>(module, "Result")
        .def_ro("columns", &Result::columns, copy)
        .def_ro("missing", &Result::missing, copy)
        .def_ro("rows", &Result::rows, copy)
        .def_ro("note", &Result::note);
    nb::class_<DeviceColumn>(module, "DeviceColumn")
        .def("__init__",
             [](DeviceColumn* self, const std::string& type, std::size_t rows,
                std::uintptr_t values, std::uintptr_t nulls) {
                 new (self) DeviceColumn{parse_type(type), rows, handle_at<cl_mem>(values),
                                         handle_at<cl_mem>(nulls)};
             })
        .def_ro("name", &DeviceColumn::name)
        .def_ro("rows", &DeviceColumn::size)
        .def_prop_ro("type", [](const DeviceColumn& self) { return to_string(self.type); })
        .def_prop_ro("values",
                     [](const DeviceColumn& self) { return address_of(self.values.get()); })
        .def_prop_ro("nulls",
                     [](const DeviceColumn& self) { return address_of(self.nulls.get()); });
    nb::class_<DeviceResult>(module, "DeviceResult")
        .def(nb::init<>())
        .def_ro("columns", &DeviceResult::columns, copy)
        .def_ro("missing", &DeviceResult::missing, copy)
        .def_ro("rows", &DeviceResult::rows, copy)
        .def_ro("note", &DeviceResult::note)
        .def_prop_ro("done", [](const DeviceResult& self) { return address_of(self.done.get()); });
    module.def("wait_for", wait_for, WithoutGil());
}

void bind_table(nb::module_& module) {
    nb::class_<LookupOptions>(module, "LookupOptions")
        .def("__init__", init_lookup, "columns"_a.none(), "row_numbers"_a, "by_row"_a, "gradient"_a,
             "inverse"_a.none(), "strict"_a, "wait_for"_a);
    nb::class_<BagOptions>(module, "BagOptions").def("__init__", init_bag);
    nb::class_<OpenTable>(module, "OpenTable")
        .def("lookup", lookup, "queries"_a, "options"_a, "observer"_a.none())
        .def("lookup_into", lookup_into, "columns"_a, "missing"_a, "rows"_a.none(), "queries"_a,
             "options"_a, "observer"_a.none())
        .def("reduce", reduce, "ids"_a, "length"_a, "offsets"_a.none(), "weights"_a.none(),
             "options"_a, "observer"_a.none())
        .def("lookup_resident", lookup_resident, WithoutGil())
        .def("reduce_resident", reduce_resident, "ids"_a, "length"_a, "offsets"_a.none(),
             "weights"_a.none(), "options"_a, "reused"_a, WithoutGil());
}

} // namespace

void bind_database(nb::module_& module) {
    bind_results(module);
    bind_table(module);
    module.def("devices", devices);
    nb::class_<Database>(module, "Database")
        .def_static("open", open, "pack"_a, "device"_a, "storage"_a, "queue"_a, "image_width"_a,
                    "launch_budget"_a.none(), WithoutGil())
        .def_prop_ro("device", [](const Database& self) { return describe(self.device()); })
        .def_prop_ro("storage", [](const Database& self) { return to_string(self.storage()); })
        .def_prop_ro("queue", [](const Database& self) { return address_of(self.queue()); })
        .def("describe", [](const Database& self) { return lenient_text(self.describe()); })
        .def("table",
             [](const Database& self, const std::string& name) { return self.table(name); })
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
