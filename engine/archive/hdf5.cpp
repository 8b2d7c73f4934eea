#include "base/fail.hpp"
#include "base/lists.hpp"
#include "pack/archive.hpp"

#include <texeldb/hdf5_lock.hpp>

#include <hdf5.h>

#include <array>
#include <atomic>
#include <cstring>
#include <set>

namespace texeldb::detail {
namespace {

template <class Status>
Status checked(Status status, std::string_view action) {
    if (status < 0) {
        fail(ErrorKind::data, "HDF5 could not {}", action);
    }
    return status;
}

void set_up(herr_t status) { checked(status, "set a property"); }

/// Owns an HDF5 identifier of any kind.
class Id {
public:
    explicit Id(hid_t id, std::string_view action = "make an object") : id_(checked(id, action)) {}
    Id(Id&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
    ~Id() {
        if (id_ >= 0) {
            H5Idec_ref(id_);
        }
    }

    operator hid_t() const { return id_; }
    void close() { checked(H5Idec_ref(std::exchange(id_, -1)), "finish the file"); }

private:
    hid_t id_;
};

Id file_type(Type type) {
    const std::array types{H5T_STD_U8LE,  H5T_STD_I8LE,   H5T_STD_I16LE,  H5T_STD_I32LE,
                           H5T_STD_I64LE, H5T_STD_U8LE,   H5T_STD_U16LE,  H5T_STD_U32LE,
                           H5T_STD_U64LE, H5T_IEEE_F32LE, H5T_IEEE_F32LE, H5T_IEEE_F64LE,
                           H5T_STD_I32LE, H5T_STD_I64LE,  H5T_STD_U32LE,  H5T_STD_I64LE};
    Id id(H5Tcopy(types.at(static_cast<std::size_t>(type))));
    if (type == Type::float16) {
        set_up(H5Tset_fields(id, 15, 10, 5, 0, 10));
        set_up(H5Tset_size(id, 2));
        set_up(H5Tset_ebias(id, 15));
    }
    return id;
}

/// HDF5 first tries a file's name on disk and compares it with those it has open, so the name is
/// one that can be neither.
std::string unused_name() {
    static std::atomic<std::uint64_t> count = 0;
    return fmt::format("/dev/null/texeldb-{}", ++count);
}

/// Access to a file whose memory is `Image`'s, so that HDF5 neither copies nor frees it.
template <class Image>
Id access_in_memory(Image& image) {
    Id access(H5Pcreate(H5P_FILE_ACCESS));
    set_up(H5Pset_fapl_core(access, 1 << 16, false));
    H5FD_file_image_callbacks_t callbacks{
        [](std::size_t size, H5FD_file_image_op_t, void* self) {
            return static_cast<Image*>(self)->resize(size);
        },
        [](void* to, const void* from, std::size_t size, H5FD_file_image_op_t, void*) {
            return to == from ? to : std::memcpy(to, from, size);
        },
        [](void*, std::size_t size, H5FD_file_image_op_t, void* self) {
            return static_cast<Image*>(self)->resize(size);
        },
        [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; },
        [](void* self) { return self; },
        [](void*) -> herr_t { return 0; },
        &image};
    set_up(H5Pset_file_image_callbacks(access, &callbacks));
    return access;
}

struct GrowingImage {
    std::vector<std::byte> bytes;

    void* resize(std::size_t size) noexcept {
        try {
            bytes.resize(size);
            return bytes.data();
        } catch (const std::bad_alloc&) {
            return nullptr;
        }
    }
};

struct FixedImage {
    os::FileContent content;

    [[nodiscard]] void* resize(std::size_t size) const noexcept {
        return size == content.size ? content.data.get() : nullptr;
    }
};

/// Without times in it, the same input gives the same bytes.
Id timeless(hid_t property_class) {
    Id properties(H5Pcreate(property_class));
    set_up(H5Pset_obj_track_times(properties, false));
    return properties;
}

directory::Entry write_array(hid_t file, const NamedArray& array, std::set<std::string>& groups) {
    const Id link(H5Pcreate(H5P_LINK_CREATE));
    set_up(H5Pset_char_encoding(link, H5T_CSET_UTF8));
    for (auto slash = array.path.find('/'); slash != std::string::npos;
         slash = array.path.find('/', slash + 1)) {
        if (const auto [group, is_new] = groups.insert(array.path.substr(0, slash)); is_new) {
            const Id made(
                H5Gcreate2(file, group->c_str(), link, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
        }
    }
    const ColumnType row =
        is_128_bit(array.type.element) ? ColumnType(Type::uint8, 16) : array.type;
    const std::array<hsize_t, 2> shape{array.bytes.size() / row.bytes(), row.length};
    const Id space(H5Screate_simple(row.is_vector() ? 2 : 1, shape.data(), nullptr));
    const Id type = file_type(row.element);
    const Id dataset(H5Dcreate2(file, array.path.c_str(), type, space, link,
                                timeless(H5P_DATASET_CREATE), H5P_DEFAULT),
                     "create " + array.path);
    if (!array.bytes.empty()) {
        checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.bytes.data()),
                "write " + array.path);
    }
    return {array.path, to_string(array.type), array.bytes.empty() ? 0 : H5Dget_offset(dataset),
            array.bytes.size()};
}

Id open_image(FixedImage& image) {
    const Id access = access_in_memory(image);
    set_up(H5Pset_file_image(access, image.content.data.get(), image.content.size));
    return Id(H5Fopen(unused_name().c_str(), H5F_ACC_RDONLY, access), "open it");
}

Id open_own_dataset(hid_t file, const std::string& path) {
    const Id access(H5Pcreate(H5P_DATASET_ACCESS));
    set_up(H5Pset_elink_cb(
        access,
        [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) -> herr_t {
            return -1;
        },
        nullptr));
    Id dataset(H5Dopen2(file, path.c_str(), access), "find " + path);
    const Id creation(H5Dget_create_plist(dataset));
    if (H5Pget_layout(creation) != H5D_CONTIGUOUS || H5Pget_external_count(creation) != 0) {
        fail(ErrorKind::data, "{} is not stored in one plain piece", path);
    }
    return dataset;
}

std::uint64_t rows_of(hid_t dataset, const std::string& path, ColumnType type) {
    const Id space(H5Dget_space(dataset));
    std::array<hsize_t, 2> shape{0, 1};
    if (is_128_bit(type.element) || // Version 1 has none.
        H5Tequal(Id(H5Dget_type(dataset)), file_type(type.element)) <= 0 ||
        H5Sget_simple_extent_ndims(space) != (type.is_vector() ? 2 : 1) ||
        H5Sget_simple_extent_dims(space, shape.data(), nullptr) < 0 || shape[1] != type.length) {
        fail(ErrorKind::data, "{} is not an array of {}", path, to_string(type));
    }
    return shape[0];
}

class Archive {
public:
    explicit Archive(os::FileContent content) : image_{std::move(content)} {
        const Hdf5Lock lock;
        file_.emplace(open_image(image_));
    }
    ~Archive() {
        const Hdf5Lock lock;
        file_.reset();
    }

    [[nodiscard]] SharedBytes read(const std::string& path, ColumnType type) const {
        const Hdf5Lock lock;
        const Id dataset = open_own_dataset(*file_, path);
        const std::uint64_t rows = rows_of(dataset, path, type);
        if (rows == 0) {
            return {};
        }
        const os::FileContent& content = image_.content;
        const haddr_t offset = H5Dget_offset(dataset);
        if (offset > content.size || rows > (content.size - offset) / type.bytes()) {
            fail(ErrorKind::data, "{} does not lie within the file", path);
        }
        const std::byte* const first = content.data.get() + offset;
        const std::size_t bytes = rows * type.bytes();
        if (offset % size_of(type.element) != 0) {
            return SharedBytes::of(std::vector(first, first + bytes));
        }
        return {std::shared_ptr<const void>(content.data, first), bytes};
    }

private:
    FixedImage image_;
    std::optional<Id> file_;
};

} // namespace

WrittenArchive write_archive(std::span<const NamedArray> arrays, std::size_t user_block) {
    const Hdf5Lock lock;
    GrowingImage image;
    std::size_t expected = 1 << 18;
    for (const NamedArray& array : arrays) {
        expected += array.bytes.size() + 4096;
    }
    image.bytes.reserve(expected);

    const Id creation = timeless(H5P_FILE_CREATE);
    set_up(H5Pset_userblock(creation, user_block));
    const Id access = access_in_memory(image);
    set_up(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    set_up(H5Pset_alignment(access, 1, 8)); // So that readers can use the values where they lie.
    set_up(H5Pset_small_data_block_size(access, 0));
    Id file(H5Fcreate(unused_name().c_str(), H5F_ACC_TRUNC, creation, access), "create a file");
    std::set<std::string> groups;
    std::vector entries = transformed(
        arrays, [&](const NamedArray& array) { return write_array(file, array, groups); });
    file.close();

    // The image grows in steps. Where the file really ends stands in its version 2 superblock.
    constexpr std::size_t end_of_file_field = 28;
    std::uint64_t end = 0;
    std::memcpy(&end, &image.bytes.at(user_block + end_of_file_field), sizeof end);
    image.bytes.resize(end);
    return {std::move(image.bytes), std::move(entries)};
}

ArraySource open_archive(os::FileContent content) {
    return std::bind_front(&Archive::read, std::make_shared<const Archive>(std::move(content)));
}

} // namespace texeldb::detail
