#pragma once

#include "arrays/fields.hpp"

namespace texeldb::datasets {

struct NpyHeader {
    Shape shape{};
    bool fortran_order = false;
    bool has_fields = false;
    std::vector<RecordField> fields{};
    std::size_t item_bytes = 0;
    std::size_t data_offset = 0;
    bool is_pickle = false;
    std::string problem{}; ///< Why its elements cannot be read; then `fields` is incomplete.
};

/// Reads up to the first element.
NpyHeader scan_npy_header(const ReadBytes& read);
/// The same, but it refuses pickles and other types that no column can hold.
NpyHeader read_npy_header(const ReadBytes& read);

/// Exactly `size` bytes. Memory grows as they arrive, so a false header cannot claim much.
std::vector<std::byte> read_exactly(const ReadBytes& read, std::size_t size);

} // namespace texeldb::datasets
