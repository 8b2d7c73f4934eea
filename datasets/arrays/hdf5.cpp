#include "arrays/catalogue.hpp"
#include "arrays/hdf5_file.hpp"
#include "arrays/hdf5_types.hpp"
#include "arrays/matlab.hpp"
#include "arrays/spiner.hpp"
#include "common/names.hpp"
#include "tables/readers.hpp"
#include "text/decoder.hpp"

namespace texeldb::datasets {
namespace {

using namespace hdf5;

std::optional<Column> read_attribute(hid_t object, const char* name, std::string_view encoding) {
    if (H5Aexists(object, name) <= 0) {
        return std::nullopt;
    }
    const Id attribute(H5Aopen(object, name, H5P_DEFAULT));
    const auto layout = memory_layout(Id(H5Aget_type(attribute)));
    if (!layout) {
        return std::nullopt;
    }
    return read_columns(
        *layout, Id(H5Aget_space(attribute)),
        [&](void* buffer) { return H5Aread(attribute, layout->type, buffer); }, encoding)[0];
}

Attributes read_attributes(hid_t object, std::string_view encoding) {
    Attributes attributes;
    for (const char* name : known_attributes) {
        at_place(fmt::format("attribute '{}'", name), [&] {
            if (const auto value = read_attribute(object, name, encoding)) {
                add_attribute(attributes, name, *value);
            }
        });
    }
    return attributes;
}

/// netCDF-4 keeps a dataset of zeros for each dimension that has no coordinates.
bool is_bare_dimension(hid_t dataset) {
    const auto name = read_attribute(dataset, "NAME", "ISO-8859-1");
    return name && name->size() == 1 && name->format(0).starts_with("This is a netCDF");
}

std::string path_of(hid_t object) {
    std::string path(check(H5Iget_name(object, nullptr, 0)), '\0');
    H5Iget_name(object, path.data(), path.size() + 1);
    return path.empty() ? path : path.substr(1);
}

/// The path of the first dimension scale on each dimension, or an empty one.
Names scales_of(hid_t dataset, std::size_t rank) {
    Names paths(rank);
    if (H5Aexists(dataset, "DIMENSION_LIST") <= 0) {
        return paths;
    }
    const Id attribute(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT));
    if (shape_of(Id(H5Aget_space(attribute))) != Shape{rank}) {
        fail(ErrorKind::data, "its list of dimension scales does not match its dimensions");
    }
    std::vector<hvl_t> lists(rank);
    check(H5Aread(attribute, Id(H5Tvlen_create(H5T_STD_REF_OBJ)), lists.data()));
    std::vector<std::unique_ptr<void, herr_t (*)(void*)>> references;
    references.reserve(rank);
    for (const hvl_t& list : lists) {
        references.emplace_back(list.p, H5free_memory);
    }
    for (std::size_t i = 0; i < rank; ++i) {
        if (lists[i].len > 0) {
            paths[i] = path_of(Id(H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, lists[i].p)));
        }
    }
    return paths;
}

std::vector<Dimension> dimensions_of(hid_t dataset, std::size_t rank, std::string_view encoding) {
    const auto labels = read_attribute(dataset, "DIMENSION_LABELS", encoding);
    const bool labelled = labels && labels->type() == Type::string && labels->size() == rank;
    std::vector<Dimension> dimensions;
    for (const std::string& scale : scales_of(dataset, rank)) {
        dimensions.push_back({labelled ? std::string(labels->text(dimensions.size())) : "",
                              Transcoder(encoding).to_utf8(scale)});
    }
    return dimensions;
}

/// HDF5 has no dates, so the result writer marks the integers that are.
Column restore_times(const Column& column, const std::string& type) {
    const bool is_marked =
        column.type() == Type::int32
            ? type == "date"
            : column.type() == Type::int64 && is_one_of(type, {"timestamp", "timestamp_ns"});
    return is_marked ? reinterpreted(column, parse_type(type).element) : column;
}

/// The arrays of an HDF5 file.
class Hdf5Reader {
public:
    Hdf5Reader(const fs::path& path, std::string encoding)
        : file_(path), encoding_(std::move(encoding)), names_(encoding_) {}

    Catalogue catalogue() {
        Catalogue found{.format = "HDF5"};
        std::vector<Variable>& variables = found.variables;
        for (const std::string& path : file_.datasets()) {
            if (!matlab::is_internal(path) && !is_bare_dimension(file_.open(path))) {
                variables.push_back(describe(path));
            }
        }
        for (const auto& [path, why] : file_.refusals()) {
            variables.push_back({.path = names_.to_utf8(path)});
            variables.back().refuse(Variable::Access::unknown, why);
        }
        interpret_matlab(found);
        interpret_spiner(variables);
        add_soft_links(variables);
        return found;
    }

    /// The path under which the catalogue has what the user means.
    [[nodiscard]] std::string locate(const std::string& wanted) const {
        const std::size_t name = wanted.rfind('/') + 1;
        const std::string group = file_.follow(wanted.substr(0, name));
        const std::string in_group = group + (group.empty() ? "" : "/") + wanted.substr(name);
        std::string target = file_.follow(wanted);
        if (contains(file_.groups(), target)) {
            return target;
        }
        return group.empty() ? wanted : in_group;
    }

private:
    Variable describe(const std::string& path) {
        const Id dataset = file_.open(path);
        const Id type(H5Dget_type(dataset));
        const H5T_class_t kind = H5Tget_class(type);
        const auto layout = memory_layout(type);
        const bool is_category =
            kind == H5T_ENUM && layout && is_integer(layout->fields[0].type.element);
        Variable variable{.path = names_.to_utf8(path),
                          .shape = shape_of(Id(H5Dget_space(dataset))),
                          .has_fields = kind == H5T_COMPOUND,
                          .holds_numbers = kind == H5T_INTEGER || kind == H5T_FLOAT || is_category};
        try {
            variable.dimensions = dimensions_of(dataset, variable.shape.size(), encoding_);
            variable.attributes = read_attributes(dataset, encoding_);
        } catch (const Error& error) {
            variable.problem = error.what();
        }
        if (is_category) {
            mark_as_flags(variable.attributes);
        }
        if (!layout && !variable.shape.empty()) {
            variable.refuse(Variable::Access::unsupported,
                            "its type is not supported; save integers, floats of up to 64 bits, "
                            "text, or records of those");
        }
        variable.load = [this, path,
                         time = variable.attributes.text("texeldb_type")](Notes& notes) {
            std::vector<Column> columns = load(path, notes);
            columns[0] = restore_times(columns[0], time);
            return columns;
        };
        return variable;
    }

    std::vector<Column> load(const std::string& path, Notes& notes) const {
        file_.require_written(path);
        const Id dataset = file_.open(path);
        const MemoryLayout layout = memory_layout(Id(H5Dget_type(dataset))).value();
        if (!layout.left_out.empty()) {
            notes.push_back("left out fields of unsupported types: " + listed(layout.left_out));
        }
        const auto read = [&](void* buffer) {
            return H5Dread(dataset, layout.type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
        };
        return read_columns(layout, Id(H5Dget_space(dataset)), read, encoding_);
    }

    void interpret_matlab(Catalogue& found) const {
        for (Variable& variable : found.variables) {
            if (variable.attributes.has("MATLAB_class")) {
                matlab::interpret(variable);
                found.axes_by_length = true;
            }
        }
        for (const std::string& group : file_.groups()) {
            const Id object = file_.open(group);
            if (matlab::is_internal(group) || H5Aexists(object, "MATLAB_class") <= 0) {
                continue;
            }
            if (const auto whole =
                    matlab::as_one_value(group, read_attributes(object, encoding_))) {
                std::erase_if(found.variables,
                              [&](auto& part) { return part.path.starts_with(group + "/"); });
                found.variables.push_back(*whole);
            }
        }
    }

    void interpret_spiner(std::vector<Variable>& variables) {
        const auto may_be_box = [&](const std::string& group) {
            return H5Aexists(file_.open(group), "index_types") > 0;
        };
        if (may_be_box("/") || std::ranges::any_of(file_.groups(), may_be_box)) {
            spiner::Groups groups{{"", read_attributes(file_.id(), encoding_)}};
            for (const std::string& group : file_.groups()) {
                groups[names_.to_utf8(group) + "/"] = read_attributes(file_.open(group), encoding_);
            }
            spiner::interpret(variables, groups);
        }
    }

    void add_soft_links(std::vector<Variable>& variables) {
        for (const auto& link : file_.soft_links()) {
            const std::string target = names_.to_utf8(file_.follow(link.first));
            const auto original = std::ranges::find(variables, target, &Variable::path);
            if (original != variables.end()) {
                Variable alias = *original;
                alias.original = target;
                alias.path = names_.to_utf8(link.first);
                variables.push_back(std::move(alias));
            }
        }
    }

    File file_;
    std::string encoding_;
    Transcoder names_;
};

} // namespace

bool is_netcdf4(const fs::path& file) {
    const File opened(file);
    const auto is_dimension = [&](const std::string& path) {
        const Id dataset = opened.open(path);
        return H5Aexists(dataset, "_Netcdf4Dimid") > 0 || is_bare_dimension(dataset);
    };
    return H5Aexists(opened.id(), "_NCProperties") > 0 ||
           std::ranges::any_of(opened.datasets(), is_dimension);
}

Contents read_hdf5(const fs::path& file, const ReadOptions& options) {
    Hdf5Reader reader(file, options.encoding);
    ReadOptions located = options;
    located.dataset = reader.locate(options.dataset);
    return read_catalogue(reader.catalogue(), located);
}

} // namespace texeldb::datasets
