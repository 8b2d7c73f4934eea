#pragma once

#include "pack/directory.hpp"

/// Named arrays in an HDF5 file that lives in memory, which is all that packs need of HDF5. The
/// part `archive` defines these. The runtime has `no_archive` in its place, where they refuse.
namespace texeldb::detail {

struct WrittenArchive {
    std::vector<std::byte> file;
    std::vector<directory::Entry> entries;
};

/// The file starts with an empty user block of that many bytes.
WrittenArchive write_archive(std::span<const NamedArray> arrays, std::size_t user_block);

/// For format version 1. Its arrays point into the file's bytes, and it refuses one that is not
/// stored plainly.
ArraySource open_archive(os::FileContent content);

} // namespace texeldb::detail
