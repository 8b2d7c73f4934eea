#pragma once

#include "datasets/fixture.hpp"

#include <hdf5.h>
#include <hdf5_hl.h>

namespace texeldb::test {

/// Identifiers that a test opens close with the file.
class Hdf5 : public Files {
protected:
    Hdf5() {
        const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
        H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
        file = H5Fcreate((scratch / "t.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
    }

    hid_t add(const char* name, hid_t type, std::vector<hsize_t> shape, const void* values,
              hid_t properties = H5P_DEFAULT) const {
        const hid_t space = H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr);
        const hid_t set = H5Dcreate2(file, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
        EXPECT_GE(set, 0);
        if (values != nullptr) {
            H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        }
        return set;
    }

    void set_text(const char* path, const char* name, const char* text) const {
        EXPECT_GE(H5LTset_attribute_string(file, path, name, text), 0);
    }

    void add_group(const char* path) const {
        H5Gcreate2(file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    }

    void link(const char* path, const char* target) const {
        EXPECT_GE(H5Lcreate_soft(target, file, path, H5P_DEFAULT, H5P_DEFAULT), 0);
    }

    std::string read_back(const std::string& options = "") {
        if (file >= 0) {
            H5Fclose(std::exchange(file, -1));
        }
        return read_path(scratch / "t.h5", options);
    }

    hid_t file = -1;
    hid_t special = H5Pcreate(H5P_DATASET_CREATE);
};

} // namespace texeldb::test
