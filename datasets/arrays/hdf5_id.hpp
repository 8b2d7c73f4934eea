#pragma once

#include "common/base.hpp"

#include <hdf5.h>

#include <utility>

/// Callers hold an `Hdf5Lock` for as long as they use anything here.
namespace texeldb::datasets::hdf5 {

/// Throws an error with HDF5's own account of its latest failure.
[[noreturn]] inline void fail_with_cause() {
    std::string cause = "unknown cause";
    const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
        if (depth == 0 && error->desc != nullptr) {
            *static_cast<std::string*>(out) = error->desc;
        }
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
    fail(ErrorKind::data, "HDF5 failed on it: {}", cause);
}

template <class Result>
Result check(Result result) {
    if (result < 0) {
        fail_with_cause();
    }
    return result;
}

/// Owns an identifier of any kind.
class Id {
public:
    explicit Id(hid_t id) : id_(check(id)) {}
    Id(Id&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
    Id& operator=(Id&& other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~Id() {
        if (id_ >= 0) {
            H5Idec_ref(id_);
        }
    }

    operator hid_t() const { return id_; }
    /// For a file that was written, whose closing can fail.
    void close() { check(H5Idec_ref(std::exchange(id_, -1))); }

private:
    hid_t id_;
};

/// A writer's lock is the only sign that a file is half written. Where the file system has no
/// locks, the file is opened without.
inline Id locking_access() {
    Id access(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
    H5Pset_file_locking(access, true, true);
#endif
    return access;
}

} // namespace texeldb::datasets::hdf5
