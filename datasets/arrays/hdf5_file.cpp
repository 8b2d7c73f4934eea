#include "arrays/hdf5_file.hpp"

#include "arrays/hdf5_types.hpp"

namespace texeldb::datasets::hdf5 {
namespace {

struct Link {
    std::string path;
    H5L_type_t type;
    std::size_t target_bytes; ///< Of a soft link.
};

/// Visits each group once, and follows no soft or external link.
std::vector<Link> links_in(hid_t file) {
    std::vector<Link> links;
    const auto keep = [](hid_t, const char* path, const H5L_info_t* info, void* out) -> herr_t {
        try {
            static_cast<std::vector<Link>*>(out)->push_back(
                {path, info->type, info->type == H5L_TYPE_SOFT ? info->u.val_size : 0});
            return 0;
        } catch (const std::bad_alloc&) {
            return -1;
        }
    };
    check(H5Lvisit(file, H5_INDEX_CRT_ORDER, H5_ITER_INC, keep, &links));
    return links;
}

std::string points_elsewhere(std::string_view what) {
    return fmt::format("it is {}, and other files are never opened on a file's say; copy the data "
                       "into a file of its own",
                       what);
}

/// Empty if the file and the library are all that it takes to read the dataset.
std::string dependence_of(hid_t dataset) {
    const Id properties(H5Dget_create_plist(dataset));
    if (H5Pget_layout(properties) == H5D_VIRTUAL) {
        return points_elsewhere("a virtual dataset");
    }
    if (check(H5Pget_external_count(properties)) > 0) {
        return points_elsewhere("in external storage");
    }
    constexpr std::array built_in{H5Z_FILTER_DEFLATE, H5Z_FILTER_SHUFFLE, H5Z_FILTER_FLETCHER32,
                                  H5Z_FILTER_SZIP,    H5Z_FILTER_NBIT,    H5Z_FILTER_SCALEOFFSET};
    for (int i = 0; i < check(H5Pget_nfilters(properties)); ++i) {
        const H5Z_filter_t filter =
            H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
        if (!contains(built_in, filter)) {
            return fmt::format("it needs filter {}, a plugin, and plugins are never loaded; save "
                               "it again with gzip or no compression",
                               filter);
        }
    }
    return "";
}

Id open_for_reading(const fs::path& path) {
    try {
        return Id(H5Fopen(reinterpret_cast<const char*>(path.u8string().c_str()), H5F_ACC_RDONLY,
                          locking_access()));
    } catch (const Error& error) {
        const std::string cause = error.what();
        if (cause.find("unable to lock") != std::string::npos ||
            cause.find("already open for write") != std::string::npos) {
            fail(ErrorKind::file,
                 "another program may still be writing it; close it there first ({})", cause);
        }
        throw;
    }
}

std::string target_of(hid_t file, const Link& link) {
    std::string target(link.target_bytes + 1, '\0');
    check(H5Lget_val(file, link.path.c_str(), target.data(), link.target_bytes, H5P_DEFAULT));
    return target.substr(0, target.find('\0'));
}

} // namespace

File::File(const fs::path& path) : id_(open_for_reading(path)) {
    for (const Link& link : links_in(id_)) {
        if (link.type == H5L_TYPE_HARD) {
            add_object(link.path);
        } else if (link.type == H5L_TYPE_SOFT) {
            soft_links_[link.path] = target_of(id_, link);
        } else {
            refusals_[link.path] = points_elsewhere("an external link");
        }
    }
}

void File::add_object(const std::string& path) {
    const Id object = open(path);
    if (H5Iget_type(object) == H5I_GROUP) {
        groups_.push_back(path);
    } else if (H5Iget_type(object) == H5I_DATASET) {
        if (std::string dependence = dependence_of(object); dependence.empty()) {
            datasets_.push_back(path);
        } else {
            refusals_[path] = std::move(dependence);
        }
    }
}

/// HDF5 is not left to follow them, since it would go on through an external link.
std::string File::follow(std::string path) const {
    constexpr int most_links = 16; // As in HDF5.
    std::string reached;
    for (int links = 0; !path.empty();) {
        const std::string name = path.substr(0, path.find('/'));
        path.erase(0, name.size() + 1);
        if (name.empty() || name == ".") {
            continue;
        }
        const std::string next = reached.empty() ? name : reached + "/" + name;
        const auto link = soft_links_.find(next);
        if (link == soft_links_.end()) {
            reached = next;
        } else if (++links > most_links) {
            return "";
        } else {
            path.insert(0, link->second + "/");
            reached.resize(link->second.starts_with('/') ? 0 : reached.size());
        }
    }
    return reached;
}

Id File::open(const std::string& path) const { return Id(H5Oopen(id_, path.c_str(), H5P_DEFAULT)); }

void File::require_written(const std::string& dataset) const {
    constexpr double harmless_bytes = 256e6;
    constexpr double best_compression = 2000;
    const Id object = open(dataset);
    const Shape shape = shape_of(Id(H5Dget_space(object)));
    const std::size_t item = H5Tget_size(Id(H5Dget_type(object)));
    const auto bytes = static_cast<double>(checked_count(shape, item) * item);
    const auto stored = static_cast<double>(H5Dget_storage_size(object));
    if (bytes > harmless_bytes && bytes > stored * best_compression) {
        fail(ErrorKind::data, "it declares {} but stores {}; it is damaged or was never written",
             detail::format_bytes(bytes), detail::format_bytes(stored));
    }
}

} // namespace texeldb::datasets::hdf5
