#include "arrays/catalogue.hpp"
#include "arrays/hdf5_file.hpp"
#include "arrays/netcdf_classic.hpp"
#include "tables/readers.hpp"

#include <netcdf.h>

namespace texeldb::datasets {
namespace {

using NameBuffer = std::array<char, NC_MAX_NAME + 1>;

void check(int status) {
    if (status != NC_NOERR) {
        fail(ErrorKind::data, "netCDF failed on it: {}", nc_strerror(status));
    }
}

std::optional<Type> number_type(nc_type type) {
    constexpr std::array<std::pair<nc_type, Type>, 10> types{{{NC_BYTE, Type::int8},
                                                              {NC_UBYTE, Type::uint8},
                                                              {NC_SHORT, Type::int16},
                                                              {NC_USHORT, Type::uint16},
                                                              {NC_INT, Type::int32},
                                                              {NC_UINT, Type::uint32},
                                                              {NC_INT64, Type::int64},
                                                              {NC_UINT64, Type::uint64},
                                                              {NC_FLOAT, Type::float32},
                                                              {NC_DOUBLE, Type::float64}}};
    const auto* found = std::ranges::find(types, type, &std::pair<nc_type, Type>::first);
    return found == types.end() ? std::nullopt : std::optional(found->second);
}

/// The type of an enumeration's integers; any other as it is.
nc_type plain_type(int group, nc_type type) {
    nc_type base = NC_NAT;
    int kind = 0;
    if (type > NC_STRING) {
        check(nc_inq_user_type(group, type, nullptr, nullptr, &base, nullptr, &kind));
    }
    return kind == NC_ENUM ? base : type;
}

/// How an array of characters makes strings.
struct Strings {
    RecordField::Coding coding = RecordField::Coding::terminated;
    std::size_t width = 1;
    std::string encoding{};
};

/// `count` values that `get` writes; for characters, `count` strings.
Column read_values(nc_type type, std::size_t count, const Strings& text,
                   const std::function<int(void*)>& get) {
    RecordField field{
        .type = Type::string, .coding = RecordField::Coding::pointer, .bytes = sizeof(char*)};
    if (const auto number = number_type(type)) {
        field = {.type = *number, .bytes = size_of(*number)};
    } else if (type == NC_CHAR) {
        field.coding = text.coding;
        field.bytes = std::max<std::size_t>(text.width, 1);
    }
    std::vector<std::byte> values(checked_count({1, count}, field.bytes) * field.bytes);
    if (count > 0) {
        check(get(values.data()));
    }
    const auto free = [count](void* strings) {
        nc_free_string(count, static_cast<char**>(strings));
    };
    const std::unique_ptr<void, decltype(free)> strings(type == NC_STRING ? values.data() : nullptr,
                                                        free);
    return decode_records(values, field.bytes, {field}, text.encoding)[0];
}

/// Of the coordinate variables of one dimension, the one that CF gives a group: that of the
/// nearest group around it, or else the first of those nearest the root.
std::string coordinate_for(const std::string& group, const Names& paths) {
    const auto distance = [&](const std::string& path) {
        const auto depth = std::ranges::count(path, '/');
        return group.starts_with(path.substr(0, path.rfind('/') + 1)) ? -depth : depth;
    };
    return paths.empty() ? "" : std::ranges::min(paths, {}, distance);
}

/// A netCDF file, open for reading.
class NetcdfReader {
public:
    NetcdfReader(const fs::path& path, std::string encoding)
        : encoding_(std::move(encoding)),
          is_classic_(Input(path, Input::Passes::one).peek(3) == "CDF") {
        if (is_classic_) {
            require_whole_classic_netcdf(path);
        } else {
            vet_hdf5(path);
        }
        // The library takes some names for URLs, but never an absolute path.
        check(nc_open(fs::canonical(path).string().c_str(), NC_NOWRITE, &root_));
    }
    ~NetcdfReader() { nc_close(root_); }
    NetcdfReader(const NetcdfReader&) = delete;
    NetcdfReader& operator=(const NetcdfReader&) = delete;

    Catalogue catalogue() {
        Catalogue found{.format = is_classic_ ? "netCDF-3" : "netCDF-4"};
        each_variable(root_, "", [&](int group, int id, const std::string& prefix) {
            note_if_coordinate(group, id, prefix);
        });
        each_variable(root_, "", [&](int group, int id, const std::string& prefix) {
            found.variables.push_back(describe(group, id, prefix));
        });
        return found;
    }

private:
    struct Declaration {
        NameBuffer name{};
        nc_type type = NC_NAT;
        std::vector<int> dimensions;

        Declaration(int group, int variable) {
            int rank = 0;
            check(nc_inq_var(group, variable, name.data(), &type, &rank, nullptr, nullptr));
            dimensions.resize(rank);
            check(nc_inq_vardimid(group, variable, dimensions.data()));
        }
    };

    /// HDF5 must have closed the file again before netCDF can open it.
    void vet_hdf5(const fs::path& path) {
        const hdf5::File file(path);
        // netCDF follows links and looks for plugins as it opens a file.
        if (!file.refusals().empty()) {
            const auto& [part, why] = *file.refusals().begin();
            fail(ErrorKind::data, "array '{}': {}", part, why);
        }
        for (const std::string& dataset : file.datasets()) {
            try {
                file.require_written(dataset);
            } catch (const Error& error) {
                refusals_[dataset] = error.what();
            }
        }
    }

    static int variable_count(int group) {
        int count = 0;
        check(nc_inq_nvars(group, &count));
        return count;
    }

    static std::size_t type_bytes(nc_type type) {
        return size_of(number_type(type).value_or(Type::int8));
    }

    using Visit = std::function<void(int group, int id, const std::string& prefix)>;

    static void each_variable(int group, const std::string& prefix, const Visit& visit) {
        for (int id = 0; id < variable_count(group); ++id) {
            visit(group, id, prefix);
        }
        int count = 0;
        check(nc_inq_grps(group, &count, nullptr));
        std::vector<int> children(count);
        check(nc_inq_grps(group, nullptr, children.data()));
        for (const int child : children) {
            NameBuffer name{};
            check(nc_inq_grpname(child, name.data()));
            each_variable(child, prefix + name.data() + "/", visit);
        }
    }

    /// It is named after its only dimension, not counting the length of its text.
    void note_if_coordinate(int group, int id, const std::string& prefix) {
        const Declaration declared(group, id);
        if (declared.dimensions.size() != (declared.type == NC_CHAR ? 2U : 1U)) {
            return;
        }
        NameBuffer dimension{};
        check(nc_inq_dimname(group, declared.dimensions[0], dimension.data()));
        if (std::string_view(dimension.data()) == declared.name.data()) {
            coordinates_[declared.dimensions[0]].push_back(prefix + declared.name.data());
        }
    }

    Variable describe(int group, int id, const std::string& prefix) {
        const Declaration declared(group, id);
        const nc_type type = plain_type(group, declared.type);
        Variable variable{.path = prefix + declared.name.data(),
                          .holds_numbers = number_type(type).has_value()};
        try {
            variable.attributes = read_attributes(group, id);
        } catch (const Error& error) {
            variable.problem = error.what();
        }
        if (type != declared.type) {
            mark_as_flags(variable.attributes);
        } else {
            add_default_fill(group, id, type, variable.attributes);
        }
        for (const int dimension : declared.dimensions) {
            NameBuffer name{};
            check(nc_inq_dim(group, dimension, name.data(), &variable.shape.emplace_back()));
            variable.dimensions.push_back(
                {name.data(), coordinate_for(prefix, coordinates_[dimension])});
        }
        const std::string own_encoding = variable.attributes.text("_Encoding");
        Strings text{.coding = RecordField::Coding::spaced,
                     .encoding = own_encoding.empty() ? encoding_ : own_encoding};
        if (type == NC_CHAR && !variable.shape.empty()) {
            text.width = variable.shape.back();
            variable.shape.pop_back();
            variable.dimensions.pop_back();
        }
        if (type > NC_STRING && !variable.shape.empty()) {
            variable.refuse(Variable::Access::unsupported,
                            "its type is user-defined; try --format hdf5");
        } else if (refusals_.contains(variable.path)) {
            variable.problem = refusals_.at(variable.path);
        }
        variable.load = [=, shape = variable.shape](Notes&) {
            return std::vector{read_values(type, checked_count(shape, type_bytes(type)), text,
                                           [&](void* out) { return nc_get_var(group, id, out); })};
        };
        return variable;
    }

    [[nodiscard]] Attributes read_attributes(int group, int id) const {
        Attributes attributes;
        for (const char* name : known_attributes) {
            nc_type type = NC_NAT;
            std::size_t length = 0;
            if (nc_inq_att(group, id, name, &type, &length) != NC_NOERR) {
                continue;
            }
            type = plain_type(group, type);
            if (type > NC_STRING || length == 0) {
                continue;
            }
            const auto get = [&](void* out) { return nc_get_att(group, id, name, out); };
            at_place(fmt::format("attribute '{}'", name), [&] {
                add_attribute(attributes, name,
                              read_values(type, type == NC_CHAR ? 1 : length,
                                          {.width = length, .encoding = encoding_}, get));
            });
        }
        return attributes;
    }

    /// Cells that were never written hold a default. Bytes have no value to spare for that, and
    /// read as unsigned it lies in the middle of the range.
    static void add_default_fill(int group, int id, nc_type type, Attributes& attributes) {
        if (type_bytes(type) == 1 || attributes.has("_FillValue") ||
            (is_signed(*number_type(type)) && lower_case(attributes.text("_Unsigned")) == "true")) {
            return;
        }
        int no_fill = 0;
        const Column fill = read_values(
            type, 1, {}, [&](void* out) { return nc_inq_var_fill(group, id, &no_fill, out); });
        if (no_fill == 0) {
            attributes.numbers["_FillValue"] = fill;
        }
    }

    Hdf5Lock lock_; // The netCDF library is no safer for threads than HDF5 is.
    std::string encoding_;
    bool is_classic_;
    std::map<std::string, std::string> refusals_; ///< Why a variable must not be read.
    int root_ = -1;
    std::map<int, Names> coordinates_; ///< By dimension.
};

} // namespace

Contents read_netcdf(const fs::path& file, const ReadOptions& options) {
    NetcdfReader reader(file, options.encoding);
    return read_catalogue(reader.catalogue(), options);
}

} // namespace texeldb::datasets
