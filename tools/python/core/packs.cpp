#include "base/os.hpp"
#include "core.hpp"

#include <texeldb/match.hpp>
#include <texeldb/variables.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>

namespace texeldb::python {
namespace {

using datasets::LoadedTable;
using Path = std::filesystem::path;
/// The name of a flag of `texeldb pack`, and its items.
using Flags = std::vector<std::pair<std::string, std::vector<std::string>>>;
using TextPair = std::pair<std::string, std::string>;
using datasets::StoredColumn;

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
    return watch.run(
        [&] { return read([&](std::string_view, double) { watch.throw_if_stopped(); }); });
}

void init_variable(StoredColumn* self, const std::string& name, const std::string& unit,
                   const Array& values, const std::map<std::string, std::string>& texts,
                   const std::map<std::string, const Array*>& numbers) {
    StoredColumn variable{Column(name, values.view).with_unit(unit)};
    variable.attributes.texts.insert(texts.begin(), texts.end());
    for (const auto& [key, array] : numbers) {
        variable.attributes.numbers.emplace(key, Column(key, array->view));
    }
    new (self) StoredColumn(std::move(variable));
}

/// `columns` are names and units.
nb::tuple match(const Table& table, const std::vector<TextPair>& columns, bool by_row,
                const std::optional<TextPair>& inverse, bool by_position, bool bags) {
    std::vector<datasets::ColumnLabel> labels;
    for (const auto& [name, unit] : columns) {
        labels.push_back({name, unit});
    }
    datasets::QueryOptions options{.by_row = by_row, .by_position = by_position, .bags = bags};
    if (inverse) {
        options.inverse = Inverse{inverse->first, inverse->second};
    }
    const datasets::Match found =
        datasets::match_columns(labels, table, options, "by_position=True");
    return nb::make_tuple(found.parameters, found.weights);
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
    using namespace nb::literals;
    nb::class_<Table>(module, "Table")
        .def_prop_ro("name", &Table::name)
        .def_prop_ro("kind", [](const Table& self) { return to_string(self.kind()); })
        .def_prop_ro("rows", &Table::rows)
        .def_prop_ro("columns", &Table::columns, nb::rv_policy::copy)
        .def_prop_ro("parameters", parameters_of)
        .def_prop_ro("axes", axes_of)
        .def("match", match, "columns"_a, "by_row"_a, "inverse"_a.none(), "by_position"_a,
             "bags"_a);
    nb::class_<StoredColumn>(module, "Variable")
        .def("__init__", init_variable, WithoutGil())
        .def(
            "decoded", [](const StoredColumn& self) { return datasets::decode_values(self); },
            WithoutGil());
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
        "declare_variables",
        [](const std::vector<StoredColumn>& columns, const std::vector<StoredColumn>& axes,
           const Flags& flags) {
            return datasets::declare_variables(columns, read_options(flags), axes);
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

/// `write` gets the path of a draft, which takes the file's place if it returns.
nb::object replace_file(const Path& path, const nb::callable& write) {
    texeldb::detail::os::Replacement replacement(path);
    nb::object result = write(replacement.temporary());
    {
        const Released released;
        replacement.commit();
    }
    return result;
}

nb::bytes texels(const Pack& pack, bool portable) {
    const std::vector<std::byte> bytes = [&] {
        const Released released;
        return texels_of(pack, {portable});
    }();
    return nb::bytes(bytes.data(), bytes.size());
}

} // namespace

void bind_packs(nb::module_& module) {
    module.def("replace_file", replace_file);
    bind_tables(module);
    nb::class_<Pack>(module, "Pack")
        .def_static(
            "of", [](const std::vector<Table>& tables) { return Pack(tables); }, WithoutGil())
        .def_static("open", &Pack::open, WithoutGil())
        .def_static("from_bytes", from_bytes)
        .def_static("append", &Pack::append, WithoutGil())
        .def("save", &Pack::save, WithoutGil())
        .def("to_bytes", to_bytes)
        .def(
            "header",
            [](const Pack& self, const std::string& language, bool portable,
               const std::string& prefix) {
                return header_of(self, {parse_language(language), portable, prefix});
            },
            WithoutGil())
        .def("texels", texels)
        .def("table", [](const Pack& self, const std::string& name) { return self.table(name); })
        .def(
            "encode", [](const Pack& self, const Array& text) { return self.encode(text.view); },
            WithoutGil())
        .def_prop_ro("tables", &Pack::tables, nb::rv_policy::copy)
        .def_prop_ro("dictionary_checksum", &Pack::dictionary_checksum)
        .def_prop_ro("checksum",
                     [](const Pack& self) { return self.file() ? self.file()->checksum : 0; });
}

} // namespace texeldb::python
