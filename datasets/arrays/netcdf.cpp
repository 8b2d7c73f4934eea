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

/// `count` values that `get` writes; for characters, `count` strings of `width` each.
Column read_values(nc_type type, std::size_t count, std::size_t width,
                   const std::function<int(void*)>& get) {
    RecordField field{
        .type = Type::string, .coding = RecordField::Coding::pointer, .bytes = sizeof(char*)};
    if (const auto number = number_type(type)) {
        field = {.type = *number, .bytes = size_of(*number)};
    } else if (type == NC_CHAR) {
        field.coding = RecordField::Coding::spaced;
        field.bytes = std::max<std::size_t>(width, 1);
    } else if (type != NC_STRING) {
        fail(ErrorKind::data, "its type is user-defined; try --format hdf5");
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
    Notes unused;
    return decode_records(values, field.bytes, {field}, unused)[0];
}

/// A netCDF file, open for reading.
class Reader {
public:
    explicit Reader(const fs::path& path)
        : is_classic_(Input(path, Input::Passes::one).peek(3) == "CDF") {
        if (is_classic_) {
            require_whole_classic_netcdf(path);
        } else {
            vet_hdf5(path);
        }
        // The library takes some names for URLs, but never an absolute path.
        check(nc_open(fs::canonical(path).string().c_str(), NC_NOWRITE, &root_));
    }
    ~Reader() { nc_close(root_); }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    Catalogue catalogue() {

        Catalogue found{.format = is_classic_ ? "netCDF-3" : "netCDF-4"};
        add_group(root_, "", found.variables);
        return found;
    }

private:
    struct Declaration {
        NameBuffer name{};
        nc_type type = NC_NAT;
        std::vector<int> dimensions;
        int attributes = 0;

        Declaration(int group, int variable) {
            int rank = 0;
            check(nc_inq_var(group, variable, name.data(), &type, &rank, nullptr, &attributes));
            dimensions.resize(rank);
            check(nc_inq_vardimid(group, variable, dimensions.data()));
        }
    };

    /// HDF5 must have closed the file again before netCDF can open it.
    void vet_hdf5(const fs::path& path) {
        const hdf5::File file(path);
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

    void add_group(int group, const std::string& prefix, std::vector<Variable>& variables) {
        for (int id = 0; id < variable_count(group); ++id) {
            const Declaration declared(group, id);
            NameBuffer dimension{};
            if (declared.dimensions.size() == 1) {
                check(nc_inq_dimname(group, declared.dimensions[0], dimension.data()));
            }
            if (std::string_view(dimension.data()) == declared.name.data()) {
                coordinates_[declared.dimensions[0]] = prefix + declared.name.data();
            }
        }
        for (int id = 0; id < variable_count(group); ++id) {
            variables.push_back(describe(group, id, prefix));
        }
        int count = 0;
        check(nc_inq_grps(group, &count, nullptr));
        std::vector<int> children(count);
        check(nc_inq_grps(group, nullptr, children.data()));
        for (const int child : children) {
            NameBuffer name{};
            check(nc_inq_grpname(child, name.data()));
            add_group(child, prefix + name.data() + "/", variables);
        }
    }

    Variable describe(int group, int id, const std::string& prefix) {
        const Declaration declared(group, id);
        const nc_type type = declared.type;
        Variable variable{.path = prefix + declared.name.data(),
                          .holds_numbers = number_type(type).has_value(),
                          .attributes = read_attributes(group, id, declared)};
        for (const int dimension : declared.dimensions) {
            NameBuffer name{};
            check(nc_inq_dim(group, dimension, name.data(), &variable.shape.emplace_back()));
            variable.dimensions.push_back({name.data(), coordinates_[dimension]});
        }
        std::size_t width = 1;
        if (type == NC_CHAR &&
            !variable.shape.empty()) { // Its last dimension is the text's length.
            width = variable.shape.back();
            variable.shape.pop_back();
            variable.dimensions.pop_back();
        }
        variable.load = [=, this, shape = variable.shape, path = variable.path](Notes&) {
            if (refusals_.contains(path)) {
                fail(ErrorKind::data, "{}", refusals_.at(path));
            }
            return std::vector{read_values(type, checked_count(shape, type_bytes(type)), width,
                                           [&](void* out) { return nc_get_var(group, id, out); })};
        };
        return variable;
    }

    static Attributes read_attributes(int group, int id, const Declaration& declared) {
        Attributes attributes;
        for (int i = 0; i < declared.attributes; ++i) {
            NameBuffer name{};
            nc_type type = NC_NAT;
            std::size_t length = 0;
            check(nc_inq_attname(group, id, i, name.data()));
            check(nc_inq_att(group, id, name.data(), &type, &length));
            if (type > NC_STRING || length == 0) {
                continue;
            }
            const Column value =
                read_values(type, type == NC_CHAR ? 1 : length, length,
                            [&](void* out) { return nc_get_att(group, id, name.data(), out); });
            if (value.type() == Type::string) {
                attributes.texts[name.data()] = value.text(0);
            } else {
                attributes.numbers[name.data()] = value;
            }
        }
        // Cells that were never written hold a default. Bytes have no value to spare for that.
        int no_fill = 0;
        if (type_bytes(declared.type) > 1 && !attributes.numbers.contains("_FillValue") &&
            lower_case(attributes.text("_Unsigned")) != "true") {
            const Column fill = read_values(declared.type, 1, 0, [&](void* out) {
                return nc_inq_var_fill(group, id, &no_fill, out);
            });
            if (no_fill == 0) {
                attributes.numbers["_FillValue"] = fill;
            }
        }
        return attributes;
    }

    Hdf5Lock lock_; // The netCDF library is no safer for threads than HDF5 is.
    bool is_classic_;
    std::map<std::string, std::string> refusals_; ///< Why a variable must not be read.
    int root_ = -1;
    std::map<int, std::string> coordinates_; ///< By dimension.
};

} // namespace

Contents read_netcdf(const fs::path& file, const ReadOptions& options) {
    Reader reader(file);
    return read_catalogue(reader.catalogue(), options);
}

} // namespace texeldb::datasets
