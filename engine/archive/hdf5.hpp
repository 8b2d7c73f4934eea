#pragma once

#include "base/os.hpp"
#include "pack/contents.hpp"

/// Named arrays in an HDF5 file that lives in memory. This is all that packs need of HDF5.
namespace texeldb::detail {

/// The whole file, starting with an empty user block of that many bytes.
std::vector<std::byte> write_archive(std::span<const NamedArray> arrays, std::size_t user_block);

/// Its arrays point into the file's bytes. It also refuses one that is not stored plainly.
ArraySource open_archive(os::FileContent content);

} // namespace texeldb::detail
