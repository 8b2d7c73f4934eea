#pragma once

#include "pack/contents.hpp"

/// The list at the end of a pack that says where each array lies, so that reading needs no HDF5.
namespace texeldb::detail::directory {

struct Entry {
    std::string path;
    std::string type; ///< As `to_string` gives it.
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
};

/// Adds it to the file, and notes in the first block where it starts.
void append(std::vector<std::byte>& file, std::vector<Entry> entries);

/// It trusts nothing in the file. The arrays lie between the first block and the directory, aligned
/// and in order, and no two share a byte.
std::vector<Entry> read(std::span<const std::byte> file);

/// Its arrays point into the file's bytes.
ArraySource open(os::FileContent content);

} // namespace texeldb::detail::directory
