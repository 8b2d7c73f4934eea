#include "core.hpp"

#include <texeldb/declare.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

namespace texeldb::python {
namespace {

using datasets::LoadedTable;
using Path = std::filesystem::path;
/// The name of a flag of `texeldb pack`, and its items.
using Flags = std::vector<std::pair<std::string, std::vector<std::string>>>;
/// A name, a unit and values.
using NamedArrays = std::vector<std::tuple<std::string, std::string, const Array*>>;

datasets::ReadOptions read_options(const Flags& flags) {
    datasets::ReadOptions options;
    for (const auto& [name, items] : flags) {
        const auto option = std::ranges::find(datasets::options(), name, &datasets::Option::name);
        if (option == datasets::options().end()) {
            throw Error(ErrorKind::usage, "there is no option " + name);
        }
        if (option->repeatable()) {
            options.*option->list = items;
        } else if (items.size() > 1) {
            throw Error(ErrorKind::usage, name + " takes one value, not several");
        } else {
            option->set(options, items.empty() ? "" : items[0]);
        }
    }
    return options;
}

/// Runs a reader, which is told to stop by an exception.
template <class Read>
auto read_watched(const Read& read) {
    Watch watch;
    return watch.run([&] {
        return read([go_on = watch.progress()](std::string_view, double) {
            if (!go_on(0, 0)) {
                throw Error(ErrorKind::cancelled, "cancelled");
            }
        });
    });
}

std::vector<Column> copies_of(const NamedArrays& arrays) {
    std::vector<Column> columns;
    for (const auto& [name, unit, array] : arrays) {
        columns.push_back(Column(name, array->view).with_unit(unit));
    }
    return columns;
}

nb::list parameters_of(const Table& table) {
    nb::list parameters;
    for (const Parameter& parameter : table.parameters()) {
        parameters.append(nb::make_tuple(parameter.name, to_string(parameter.type)));
    }
    return parameters;
}

nb::list axes_of(const Table& table) {
    nb::list axes;
    for (const Axis& axis : table.definition().axes) {
        axes.append(nb::make_tuple(Column(axis.name, axis.nodes).with_unit(axis.unit),
                                   to_string(axis.edge)));
    }
    return axes;
}

void bind_tables(nb::module_& module) {
    nb::class_<Table>(module, "Table")
        .def_prop_ro("name", &Table::name)
        .def_prop_ro("kind", [](const Table& self) { return to_string(self.kind()); })
        .def_prop_ro("rows", &Table::rows)
        .def_prop_ro("columns", &Table::columns, nb::rv_policy::copy)
        .def_prop_ro("parameters", parameters_of)
        .def_prop_ro("axes", axes_of);
    nb::class_<LoadedTable>(module, "LoadedTable")
        .def_ro("table", &LoadedTable::table, nb::rv_policy::copy)
        .def_prop_ro("notes", [](const LoadedTable& self) { return lenient_texts(self.notes); });

    module.def("read_table", [](const Path& file, const Flags& flags) {
        return read_watched([&](const datasets::Progress& progress) {
            return datasets::read_table(file, read_options(flags), progress);
        });
    });
    module.def("read_manifest", [](const Path& file) {
        return read_watched([&](const datasets::Progress& progress) {
            return datasets::read_manifest(file, progress);
        });
    });
    module.def(
        "declare_columns",
        [](const NamedArrays& columns, const NamedArrays& axes, const Flags& flags) {
            return datasets::declare_columns(copies_of(columns), read_options(flags),
                                             copies_of(axes));
        },
        WithoutGil());
}

Pack from_bytes(const nb::bytes& bytes) {
    const std::span view(static_cast<const std::byte*>(bytes.data()), bytes.size());
    const Released released;
    return Pack::from_bytes(view);
}

nb::bytes to_bytes(const Pack& pack) {
    const std::vector<std::byte> bytes = Watch().run([&] { return pack.to_bytes(); }, 0);
    return nb::bytes(bytes.data(), bytes.size());
}

} // namespace

void bind_packs(nb::module_& module) {
    bind_tables(module);
    nb::class_<Pack>(module, "Pack")
        .def_static(
            "of", [](const std::vector<Table>& tables) { return Pack(tables); }, WithoutGil())
        .def_static("open", &Pack::open, WithoutGil())
        .def_static("from_bytes", from_bytes)
        .def_static("append", &Pack::append, WithoutGil())
        .def("save", &Pack::save, WithoutGil())
        .def("to_bytes", to_bytes)
        .def("table", [](const Pack& self, const std::string& name) { return self.table(name); })
        .def(
            "encode", [](const Pack& self, const Array& text) { return self.encode(text.view); },
            WithoutGil())
        .def_prop_ro("tables", &Pack::tables, nb::rv_policy::copy)
        .def_prop_ro("checksum",
                     [](const Pack& self) { return self.file() ? self.file()->checksum : 0; });
}

} // namespace texeldb::python
