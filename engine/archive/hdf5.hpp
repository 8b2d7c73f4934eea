#pragma once

#include "base/os.hpp"
#include "pack/contents.hpp"

/// Named arrays in an HDF5 file that lives in memory. This is all that packs need of HDF5.
namespace texeldb::detail {

/// The whole file, starting with an empty user block of that many bytes.
std::vector<std::byte> write_archive(std::span<const NamedArray> arrays, std::size_t user_block);

class ArchiveReader {
public:
    explicit ArchiveReader(os::FileContent content);
    ~ArchiveReader();
    ArchiveReader(const ArchiveReader&) = delete;
    ArchiveReader& operator=(const ArchiveReader&) = delete;

    /// Points into the file's bytes. Refuses an array of another type, or one not stored plainly.
    [[nodiscard]] SharedBytes read(const std::string& path, ColumnType type) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace texeldb::detail
