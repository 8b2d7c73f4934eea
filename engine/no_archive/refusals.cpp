// What the runtime says where the whole library would use HDF5.

#include "base/fail.hpp"
#include "pack/archive.hpp"

namespace texeldb::detail {

WrittenArchive write_archive(std::span<const NamedArray> /*arrays*/, std::size_t /*user_block*/) {
    fail(ErrorKind::usage, "TexelDB's runtime cannot write a pack, since that takes HDF5; link "
                           "TexelDB::texeldb instead");
}

ArraySource
open_archive(os::FileContent /*content*/) { // NOLINT(performance-unnecessary-value-param)
    fail(ErrorKind::file, "it has format version 1, which TexelDB's runtime does not read; run "
                          "`texeldb upgrade PACK` on it once");
}

} // namespace texeldb::detail
