#pragma once

#include "arrays/fields.hpp"
#include "arrays/hdf5_id.hpp"

namespace texeldb::datasets::hdf5 {

/// How values of a file's type are read into memory, with nothing narrowed.
struct MemoryLayout {
    Id type;
    std::vector<RecordField> fields{};
    Names left_out{}; ///< Members of a compound that no column can hold.
};

/// Nothing if no column can hold the type, or any member of it.
std::optional<MemoryLayout> memory_layout(hid_t file_type);

/// The type in memory of a column's elements other than strings; booleans are as in h5py.
Id memory_type(Type type);

/// Has `read` fill a buffer for every element of `space`, and makes columns of that.
std::vector<Column> read_columns(const MemoryLayout& layout, hid_t space,
                                 const std::function<herr_t(void* buffer)>& read,
                                 std::string_view encoding);

Shape shape_of(hid_t space);

} // namespace texeldb::datasets::hdf5
